package qdrant_test

import (
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

func TestASearchWithNoFilterFindsNothingOfAnothers(t *testing.T) {
	server := qdranttest.Start(t)
	for name, other := range map[string]adapter.Point{
		"another scope's": {Scope: "ben"}, "nobody's": {}, "a message": {Scope: "ana", Message: true}, "a retired one": {Scope: "ana", Shelf: adapter.ShelfRetired},
	} {
		b, own, nearer := newPlace(t, server).backend(), point(1, 1, 1), point(2, 1, 0)
		own.Scope, nearer.Scope, nearer.Message, nearer.Shelf = "ana", other.Scope, other.Message, other.Shelf
		must(t, b.Put(t.Context(), []adapter.Point{own}))
		q := adapter.Query{Vector: []float32{1, 0}, Limit: 1, Documents: true, Scopes: []string{"ana"}, ScopedOnly: true}
		await(t, "the filter to be dropped", func() bool { return len(search(t, b, q)) == 1 && b.SearchesUnfiltered() })

		bens := q
		bens.Scopes = []string{"ben"}
		if hits, err := b.Search(t.Context(), []adapter.Query{bens}); err != nil || len(hits[0]) != 0 || !b.SearchesUnfiltered() {
			t.Errorf("%s: another scope's search went unfiltered: %v, %v", name, hits, err)
		}
		must(t, b.Put(t.Context(), []adapter.Point{nearer}))
		if hits := search(t, b, q); len(hits) != 1 || hits[0].ID != own.ID || b.SearchesUnfiltered() {
			t.Errorf("%s: got %v", name, hits)
		}
	}
}
