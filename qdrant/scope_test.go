package qdrant_test

import (
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/ledger"
)

func TestForgettingAScopeTakesItsPointsThatHaveNoLabel(t *testing.T) {
	p := newPlace(t, qdranttest.Find(t))
	b := p.backend()
	points := make([]adapter.Point, 2500) // several pages
	for i := range points {
		points[i] = point(i, 1, 2)
		points[i].Scope = "ana"
	}
	points[0].Scope, points[1].Scope = "Ana", ""
	must(t, b.Put(t.Context(), points))
	m, err := adapter.Open(t.Context(), adapter.Config{Backend: p.backend(), Ledger: ledger.Config{URL: p.ledger}})
	must(t, err)
	defer m.Close()
	_, err = m.Forget(t.Context(), api.Erasure{Scope: "ana", By: "ops"})
	must(t, err)
	if left, err := b.Count(t.Context(), nil); left != 2 || err != nil {
		t.Errorf("%d points are left, want 2: %v", left, err)
	}
}
