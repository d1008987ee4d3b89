// Package backendtest is the conformance suite of adapter.Backend.
package backendtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorfast/colorfast/adapter"
)

// A Store opens one more backend on the same store each time, as another process would.
type Store func() (adapter.Backend, error)

// Run checks a backend against the contract. Each call of newStore names a store
// that does not exist yet.
func Run(t *testing.T, newStore func(t *testing.T) Store) {
	for _, c := range []struct {
		name string
		test func(*fixture)
	}{
		{"AbsentStore", absentStore},
		{"Dimensions", dimensions},
		{"RoundTrip", roundTrip},
		{"BadInput", badInput},
		{"Shelve", shelve},
		{"ManyPoints", manyPoints},
		{"LargePoints", largePoints},
		{"CancelledAndClosed", cancelledAndClosed},
		{"Selection", selection},
		{"Ranking", ranking},
		{"Filters", filters},
		{"FilterCannotWiden", filterCannotWiden},
		{"TwoProcesses", twoProcesses},
		{"Concurrent", concurrent},
	} {
		t.Run(c.name, func(t *testing.T) { c.test((&fixture{T: t, store: newStore(t)}).another()) })
	}
}

// ID returns the nth of a series of UUIDs.
func ID(n int) string { return fmt.Sprintf("01900000-0000-7000-8000-%012d", n) }

// Vector returns a random vector that depends only on the seed.
func Vector(seed, dimensions int) []float32 {
	r := rand.New(rand.NewPCG(1, uint64(seed)))
	v := make([]float32, dimensions)
	for i := range v {
		v[i] = float32(r.NormFloat64())
	}
	return v
}

const size = 8 // of the suite's vectors

func point(n int, scope string) adapter.Point {
	return adapter.Point{ID: ID(n), Scope: scope, Shelf: adapter.ShelfTrusted, Text: fmt.Sprint("text ", n), Vector: Vector(n, size)}
}

func query(scopes ...string) adapter.Query {
	return adapter.Query{Vector: Vector(-1, size), Scopes: scopes, Limit: 100}
}

type fixture struct {
	*testing.T
	store Store
	b     adapter.Backend
}

func (f *fixture) another() *fixture {
	b, err := f.store()
	f.must(err)
	f.Cleanup(func() { f.must(b.Close()) })
	return &fixture{f.T, f.store, b}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) fails(what string, err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func (f *fixture) put(points ...adapter.Point) {
	f.Helper()
	f.must(f.b.Put(f.Context(), points))
}

func (f *fixture) get(ids ...string) []adapter.Point {
	f.Helper()
	points, err := f.b.Get(f.Context(), ids, false)
	f.must(err)
	return points
}

func (f *fixture) count(filter string) int {
	f.Helper()
	n, err := f.b.Count(f.Context(), []byte(filter))
	f.must(err)
	return int(n)
}

func (f *fixture) search(q adapter.Query) []adapter.Hit {
	f.Helper()
	hits, err := f.b.Search(f.Context(), []adapter.Query{q})
	f.must(err)
	return hits[0]
}

func (f *fixture) searchError(q adapter.Query) error {
	_, err := f.b.Search(f.Context(), []adapter.Query{q})
	return err
}

// scan reads every page.
func (f *fixture) scan(filter string, limit int) (all []adapter.Point) {
	f.Helper()
	for cursor := ""; ; {
		page, next, err := f.b.Scan(f.Context(), []byte(filter), cursor, limit)
		f.must(err)
		if len(page) > limit {
			f.Fatalf("a page of %d points, past the limit of %d", len(page), limit)
		}
		if all, cursor = append(all, page...), next; next == "" {
			return all
		}
	}
}

// finds checks which points a query returns, in any order.
func (f *fixture) finds(what string, q adapter.Query, want ...int) {
	f.Helper()
	var points []adapter.Point
	for _, h := range f.search(q) {
		points = append(points, h.Point)
	}
	f.are(what, points, want...)
}

func (f *fixture) are(what string, points []adapter.Point, want ...int) {
	f.Helper()
	var got, ids []string
	for _, p := range points {
		got = append(got, p.ID)
	}
	for _, n := range want {
		ids = append(ids, ID(n))
	}
	slices.Sort(got)
	if !slices.Equal(got, ids) {
		f.Errorf("%s: got %.40v, want points %v", what, got[:min(20, len(got))], want[:min(20, len(want))])
	}
}
