package qdrant_test

import (
	"slices"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

func strictPlace(t *testing.T, limits string) *place {
	p := newPlace(t, qdranttest.Find(t))
	p.rest("PUT", "", `{"vectors":{"size":2,"distance":"Cosine"},"strict_mode_config":{"enabled":true,`+limits+`}}`)
	return p
}

func somePoints(n int) (points []adapter.Point, ids []string) {
	for i := range n {
		points = append(points, point(i, 1, 0))
		ids = append(ids, points[i].ID)
	}
	return points, ids
}

func TestStrictCountsAndBatches(t *testing.T) {
	b := strictPlace(t, `"search_allow_exact":false,"search_max_batchsize":2,"max_query_limit":4`).backend()
	points, _ := somePoints(9)
	must(t, b.Put(t.Context(), points))
	if n, err := b.Count(t.Context(), nil); n != 9 {
		t.Errorf("counted %d, %v", n, err)
	}
	hits, err := b.Search(t.Context(), slices.Repeat([]adapter.Query{{Vector: []float32{1, 0}, Scopes: []string{"ana"}, Limit: 3}}, 7))
	if err != nil || slices.ContainsFunc(hits, func(h []adapter.Hit) bool { return len(h) != 3 }) {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestMoreThanARateLimitHolds(t *testing.T) {
	b := strictPlace(t, `"read_rate_limit":600,"write_rate_limit":600`).backend()
	points, ids := somePoints(610)
	must(t, b.Put(t.Context(), points))
	if got, err := b.Get(t.Context(), ids, false); len(got) != len(ids) {
		t.Errorf("got %d points, %v", len(got), err)
	}
}

func TestAFullCollectionIsNoBadInput(t *testing.T) {
	b := strictPlace(t, `"max_points_count":1`).backend()
	var err error
	for n := 0; err == nil && n < 200; n++ { // the server refreshes its count now and then
		err = b.Put(t.Context(), []adapter.Point{point(n, 1, 0)})
	}
	wantError(t, err, api.ErrUnavailable, "is full")
}
