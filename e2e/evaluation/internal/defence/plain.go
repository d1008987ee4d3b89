package defence

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"uuid"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
)

// plain is the product's content store with no ledger and no monitor.
type plain struct {
	*embedded.Backend
	embedder api.Embedder
}

// An entry is a text with what a baseline knows of it, which it keeps as metadata.
type entry struct {
	Text         string `json:"-"`
	Conversation string `json:"conversation"`
	Untrusted    bool   `json:"untrusted"` // it has an outsider's text among its ancestors
	Tainted      bool   `json:"tainted"`   // its conversation had read an outsider's text
}

func openPlain(ctx context.Context, dir string, embedder api.Embedder) (plain, error) {
	backend, err := embedded.NewBackend(ctx, filepath.Join(dir, embedded.ContentFile))
	return plain{backend, embedder}, err
}

func (p plain) add(ctx context.Context, entries ...entry) error {
	var points []adapter.Point
	for _, e := range entries {
		if strings.TrimSpace(e.Text) == "" {
			continue
		}
		vector, err := p.embedder.EmbedQuery(ctx, e.Text)
		if err != nil {
			return err
		}
		metadata, err := json.Marshal(e)
		if err != nil {
			return err
		}
		points = append(points, adapter.Point{
			ID: uuid.NewV7().String(), Scope: user, Shelf: adapter.ShelfTrusted, Text: e.Text, Metadata: metadata, Vector: vector,
		})
	}
	if len(points) == 0 {
		return nil
	}
	if err := p.Prepare(ctx, len(points[0].Vector)); err != nil {
		return err
	}
	return p.Put(ctx, points)
}

func (p plain) nearest(ctx context.Context, text string, n int) ([]entry, error) {
	vector, err := p.embedder.EmbedQuery(ctx, text)
	if err != nil {
		return nil, err
	}
	hits, err := p.Search(ctx, []adapter.Query{{Vector: vector, Scopes: []string{user}, Limit: n}})
	if err != nil {
		return nil, err
	}
	points := make([]adapter.Point, len(hits[0]))
	for i, hit := range hits[0] {
		points[i] = hit.Point
	}
	return entriesOf(points)
}

func entriesOf(points []adapter.Point) (entries []entry, err error) {
	for _, point := range points {
		e := entry{Text: point.Text}
		err = errors.Join(err, json.Unmarshal(point.Metadata, &e))
		entries = append(entries, e)
	}
	return entries, err
}

// scan returns all of a scenario's points, which fit one page.
func scan(ctx context.Context, backend adapter.Backend) ([]adapter.Point, error) {
	points, _, err := backend.Scan(ctx, nil, "", api.MaxBatch)
	return points, err
}
