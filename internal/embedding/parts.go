package embedding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/adapter/api"
)

const (
	minPart  = 64 // bytes; a shorter text is not refused for its length
	maxParts = 32 // of one text; what follows them is found by its words only
)

// all embeds texts, in smaller batches if the embedder refuses them together.
func (j *job) all(ctx context.Context, texts []string) ([][]float32, error) {
	switch len(texts) {
	case 0:
		return nil, nil
	case 1:
		vector, err := j.one(ctx, texts[0])
		return [][]float32{vector}, err
	}
	if !slices.ContainsFunc(texts, j.knownTooLong) {
		if vectors, err := j.retry(ctx, texts); !errors.Is(err, errRefused) {
			return vectors, err
		}
	}
	first, err := j.all(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := j.all(ctx, texts[len(texts)/2:])
	return slices.Concat(first, second), err
}

func (j *job) knownTooLong(text string) bool { return j.tooLong > 0 && len(text) >= j.tooLong }

// one embeds a text. If that takes several parts, their vectors are averaged.
func (j *job) one(ctx context.Context, text string) ([]float32, error) {
	var vectors [][]float32
	var weights []float32
	for waiting := []string{text}; len(waiting) > 0 && len(vectors) < maxParts; {
		part := waiting[0]
		waiting = waiting[1:]
		if len(part) < len(text) && strings.TrimSpace(part) == "" {
			continue
		}
		if !j.knownTooLong(part) {
			got, err := j.retry(ctx, []string{part})
			if err == nil {
				vectors, weights = append(vectors, got[0]), append(weights, float32(len(part)))
				continue
			}
			if !errors.Is(err, errRefused) || len(part) < minPart {
				return nil, err
			}
			j.tooLong = len(part)
		}
		cut := middle(part)
		waiting = slices.Insert(waiting, 0, part[:cut], part[cut:])
	}
	return average(vectors, weights)
}

// middle returns where to cut a text in two: at a space near its middle, or else between characters.
func middle(text string) int {
	cut := len(text) / 2
	if i := strings.IndexAny(text[cut:cut+cut/4], " \n"); i >= 0 {
		return cut + i
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[cut]); back++ {
		cut--
	}
	return cut
}

// average returns the weighted mean of vectors, at their mean length, which a store that measures by dot product needs.
func average(vectors [][]float32, weights []float32) ([]float32, error) {
	switch len(vectors) {
	case 0:
		return nil, errRefused
	case 1:
		return vectors[0], nil
	}
	sum := make([]float32, len(vectors[0]))
	var meanLength float32
	for i, vector := range vectors {
		if len(vector) != len(sum) {
			return nil, fmt.Errorf("%w: the embedder's vectors differ in size", api.ErrDimensions)
		}
		meanLength += length(vector) / float32(len(vectors))
		for n, x := range vector {
			sum[n] += x * weights[i]
		}
	}
	return scaled(sum, meanLength), nil
}

func length(vector []float32) float32 {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	return float32(math.Sqrt(squares))
}

// scaled gives a vector another length, in place.
func scaled(vector []float32, to float32) []float32 {
	if from := length(vector); from > 0 {
		for i := range vector {
			vector[i] *= to / from
		}
	}
	return vector
}
