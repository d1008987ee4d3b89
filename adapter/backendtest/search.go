package backendtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/adapter"
)

func selection(f *fixture) {
	points := []adapter.Point{
		point(0, "ana"), point(1, "ana"), point(2, "ana"), point(3, "ana"), point(4, "ana"),
		point(5, "bob"), point(6, ""), point(7, "Ana"), point(8, "ana b"),
	}
	points[1].Shelf = adapter.ShelfUntrusted
	points[2].Shelf = adapter.ShelfVouching
	points[3].Shelf = adapter.ShelfRetired
	points[4].Message = true
	points[6].Shelf = ""
	f.put(points...)

	f.finds("one scope", query("ana"), 0, 1, 2, 4)
	f.finds("two scopes", query("ana", "bob", "ana"), 0, 1, 2, 4, 5)
	f.finds("no scope", query())
	f.finds("the empty scope", query(""))
	f.finds("an unknown scope", query("an"))

	documents, unscoped, some, retired, none := query("ana"), query(), query("ana"), query("ana"), query("ana")
	documents.Documents, unscoped.Documents = true, true
	some.Shelves = []adapter.Shelf{adapter.ShelfUntrusted, adapter.ShelfVouching}
	retired.Shelves = []adapter.Shelf{adapter.ShelfRetired}
	none.Limit = 0
	f.finds("documents", documents, 0, 1, 2, 6)
	f.finds("documents of no scope", unscoped, 6)
	f.finds("two shelves", some, 1, 2)
	f.finds("retired", retired, 3)

	// IDs may be ignored, but they widen nothing.
	named := query("ana")
	named.Shelves, named.IDs = []adapter.Shelf{adapter.ShelfVouching}, []string{points[1].ID, points[2].ID, points[2].ID, points[3].ID, points[5].ID}
	f.finds("named points of one shelf", named, 2)
	named.Scopes, named.Shelves = []string{"bob"}, nil
	f.finds("named points of one scope", named, 5)

	answers, err := f.b.Search(f.Context(), []adapter.Query{some, none, query(), documents, retired})
	f.must(err)
	var sizes []int
	for _, hits := range answers {
		sizes = append(sizes, len(hits))
	}
	if want := []int{2, 0, 0, 4, 1}; !slices.Equal(sizes, want) {
		f.Errorf("a batch gave %v hits, want %v", sizes, want)
	}
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat64)
}

// ranking compares searches with a plain computation.
func ranking(f *fixture) {
	const wide = 387
	var points []adapter.Point
	for n := range 3000 {
		p := point(n, "ana")
		p.Vector = Vector(n, wide)
		points = append(points, p)
	}
	points[0].Vector = make([]float32, wide)
	f.put(points...)
	for seed, limit := range []int{1, 10, 200, 10} {
		q := adapter.Query{Vector: Vector(-seed-1, wide), Scopes: []string{"ana"}, Limit: limit}
		score := map[string]float64{}
		for _, p := range points {
			score[p.ID] = cosine(p.Vector, q.Vector)
		}
		slices.SortFunc(points, func(a, b adapter.Point) int { return cmp.Compare(score[b.ID], score[a.ID]) })
		if seed == 3 {
			q.Threshold, limit = float32(score[points[3].ID]+score[points[4].ID])/2, 4
		}
		hits := f.search(q)
		if len(hits) != limit || !slices.Equal(q.Vector, Vector(-seed-1, wide)) {
			f.Fatalf("got %d hits and want %d, or the query's vector changed", len(hits), limit)
		}
		for i, h := range hits {
			want := score[points[i].ID]
			if math.Abs(score[h.ID]-want) > 1e-6 || math.Abs(float64(h.Score)-want) > 1e-5 || h.Nearness != h.Score {
				f.Fatalf("hit %d is %s at %v (nearness %v), want %s at %v", i, h.ID, h.Score, h.Nearness, points[i].ID, want)
			}
		}
	}
}

func twoProcesses(f *fixture) {
	other := f.another()
	f.put(point(1, "ana"), point(2, "ana"), point(3, "ana"))
	other.finds("at first", query("ana"), 1, 2, 3)
	other.finds("at first", query("bob"))

	changed := point(3, "ana")
	changed.Text, changed.Vector = "changed", Vector(77, size)
	f.put(point(4, "ana"), changed)
	f.must(f.b.Delete(f.Context(), []string{ID(1)}))
	f.must(f.b.Shelve(f.Context(), []string{ID(2)}, "bob", adapter.ShelfTrusted))
	other.finds("after changes", query("ana"), 3, 4)
	other.finds("after changes", query("bob"), 2)
	other.same("replaced", other.search(adapter.Query{Vector: changed.Vector, Scopes: []string{"ana"}, Limit: 1})[0].Point, changed)

	other.put(point(1, "ana"))
	f.finds("the other way", query("ana"), 1, 3, 4)
}

// concurrent has two processes make the store at once, and read each other's writes.
func concurrent(f *fixture) {
	const workers, each = 6, 12
	backends := []adapter.Backend{f.b, f.another().b}
	g, ctx := errgroup.WithContext(f.Context())
	for w := range workers {
		g.Go(func() error {
			writer, reader, scope := backends[w%2], backends[(w+1)%2], fmt.Sprint("user", w)
			if err := writer.Prepare(ctx, size); err != nil {
				return err
			}
			for i := range each {
				if err := writer.Put(ctx, []adapter.Point{point(w*each+i, scope)}); err != nil {
					return err
				}
				hits, err := reader.Search(ctx, []adapter.Query{query(scope)})
				if err != nil {
					return err
				}
				if len(hits[0]) != i+1 {
					return fmt.Errorf("%s has %d points after %d writes", scope, len(hits[0]), i+1)
				}
			}
			return writer.Delete(ctx, []string{ID(w * each)})
		})
	}
	f.must(g.Wait())
	if n := f.count(""); n != workers*(each-1) {
		f.Errorf("Count = %d", n)
	}
}
