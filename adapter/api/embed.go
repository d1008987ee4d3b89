package api

import (
	"context"
	"fmt"
	"strings"
)

// An Embedder turns text into vectors. Every langchaingo embedder is one.
type Embedder interface {
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
}

// Dimensions asks an embedder for one vector and returns its size.
func Dimensions(ctx context.Context, e Embedder) (int, error) {
	v, err := EmbedText(ctx, e, "colorfast", nil)
	return len(v), err
}

// EmbedText returns have if it is set or the text is blank, and else the text's vector.
func EmbedText(ctx context.Context, e Embedder, text string, have []float32) ([]float32, error) {
	if len(have) > 0 || strings.TrimSpace(text) == "" {
		return have, nil
	}
	if err := embeddable(e, text); err != nil {
		return nil, err
	}
	v, err := e.EmbedQuery(ctx, text)
	if err != nil {
		return nil, fmt.Errorf("embedder %w: %w", ErrUnavailable, err)
	}
	if len(v) == 0 {
		return nil, fmt.Errorf("%w: the embedder returned an empty vector", ErrDimensions)
	}
	return v, nil
}

// EmbedItems returns a copy of items in which each has a vector.
func EmbedItems(ctx context.Context, e Embedder, items []Item) ([]Item, error) {
	if len(items) > MaxBatch {
		return nil, fmt.Errorf("%w: %d items in one write; the most is %d", ErrTooLarge, len(items), MaxBatch)
	}
	items = append([]Item(nil), items...)
	var texts []string // a slice of its own, because embedders edit it in place
	var at []int
	for i, item := range items {
		if len(item.Vector) > 0 {
			continue
		}
		if err := embeddable(e, item.Text); err != nil {
			return nil, err
		}
		text := item.Text
		if strings.TrimSpace(text) == "" {
			text = "(empty)" // hosted embedders refuse blank text
		}
		texts, at = append(texts, text), append(at, i)
	}
	if len(texts) == 0 {
		return items, nil
	}
	vectors, err := e.EmbedDocuments(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("embedder %w: %w", ErrUnavailable, err)
	}
	if len(vectors) != len(at) {
		return nil, fmt.Errorf("%w: the embedder returned %d vectors for %d texts", ErrInvalid, len(vectors), len(at))
	}
	for n, i := range at {
		items[i].Vector = vectors[n]
	}
	return items, nil
}

func embeddable(e Embedder, text string) error {
	if len(text) > MaxText {
		return fmt.Errorf("%w: a text of %d bytes; the most is %d, so split it", ErrTooLarge, len(text), MaxText)
	}
	if e == nil {
		return fmt.Errorf("%w: the store was opened without an embedder, and no vector was given", ErrInvalid)
	}
	return nil
}
