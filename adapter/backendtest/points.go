package backendtest

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"reflect"
	"strings"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
)

func absentStore(f *fixture) {
	f.are("Get", f.get(ID(1)))
	f.are("Scan", f.scan("", 10))
	f.finds("Search", query("ana"))
	if n := f.count(""); n != 0 {
		f.Errorf("Count = %d", n)
	}
	f.must(f.b.Shelve(f.Context(), []string{ID(1)}, "ana", adapter.ShelfRetired))
	f.must(f.b.Delete(f.Context(), []string{ID(1)}))
	f.put()

	f.another().put(point(1, "ana"))
	f.finds("once another process has made the store", query("ana"), 1)
}

func dimensions(f *fixture) {
	f.fails("Prepare with no size", f.b.Prepare(f.Context(), 0), api.ErrDimensions)
	f.must(f.b.Prepare(f.Context(), size))
	f.put(point(1, "ana"))
	f.must(f.another().b.Prepare(f.Context(), size))

	for _, f := range []*fixture{f, f.another()} {
		wide, q := point(3, "ana"), query("ana")
		wide.Vector, q.Vector = Vector(3, 12), Vector(3, 12)
		for what, err := range map[string]error{
			"Search":  f.searchError(q),
			"Put":     f.b.Put(f.Context(), []adapter.Point{point(2, "ana"), wide}),
			"Prepare": f.b.Prepare(f.Context(), 12),
		} {
			f.fails(what, err, api.ErrDimensions)
			if err != nil && (!strings.Contains(err.Error(), "8 dimensions") || !strings.Contains(err.Error(), "has 12")) {
				f.Errorf("%s does not name both sizes: %v", what, err)
			}
		}
	}
	f.are("after the refusals", f.scan("", 10), 1)
}

func roundTrip(f *fixture) {
	points := []adapter.Point{point(1, "ana"), point(2, `a "b" 名`), point(3, ""), point(4, "ana"), point(5, "ana")}
	points[0].Metadata = []byte(`{"big":9223372036854775807,"small":-9223372036854775808,"f":0.1,"e":1e+21,"tiny":1e-7,` +
		`"null":null,"list":[1,"a",[true],{}],"none":[],"deep":{"content":{"colorfast":"<&>\u2028\n"}},"a.b":1,"":2}`)
	points[1].Text, points[1].Message = "nul \x00, CRLF \r\n, 😀 and שלום", true
	points[2].Shelf = ""
	points[3].Text, points[3].Metadata = "", []byte(`{"data":"not the text","page_content":"nor this"}`)
	points[4].ID = "18446744073709551615"
	f.put(points...)
	f.put(points...)

	scanned := f.scan("", 2)
	if len(scanned) != len(points) {
		f.Fatalf("Scan gave %d points", len(scanned))
	}
	for _, want := range points {
		got, err := f.b.Get(f.Context(), []string{want.ID, ID(99), "no ID at all", want.ID}, true)
		f.must(err)
		if len(got) != 1 || cosine(got[0].Vector, want.Vector) < 0.9999 {
			f.Fatalf("Get(%s) = %v", want.ID, got)
		}
		got[0].Vector = nil
		f.same("Get with vectors", got[0], want)
		f.same("Get", f.get(want.ID)[0], want)
		q := adapter.Query{Vector: want.Vector, Scopes: []string{want.Scope}, Documents: want.Scope == "", Limit: 1}
		f.same("Search", f.search(q)[0].Point, want)
		for _, p := range scanned {
			if p.ID == want.ID {
				f.same("Scan", p, want)
			}
		}
	}

	replacement := point(1, "bob")
	f.put(replacement)
	f.same("replaced", f.get(ID(1))[0], replacement)
}

// same compares a point that was read without its vector.
func (f *fixture) same(what string, got, want adapter.Point) {
	f.Helper()
	value := func(p *adapter.Point) map[string]any {
		m := map[string]any{}
		if len(p.Metadata) > 0 {
			d := json.NewDecoder(bytes.NewReader(p.Metadata))
			d.UseNumber()
			f.must(d.Decode(&m))
		}
		p.Metadata = nil
		return m
	}
	want.Vector = nil
	if a, b := value(&got), value(&want); !reflect.DeepEqual(a, b) || !reflect.DeepEqual(got, want) {
		f.Errorf("%s:\n got %.200v %v\nwant %.200v %v", what, got, a, want, b)
	}
}

func badInput(f *fixture) {
	f.put(point(1, "ana"))
	for what, spoil := range map[string]func(*adapter.Point){
		"no ID":            func(p *adapter.Point) { p.ID = "" },
		"a word as ID":     func(p *adapter.Point) { p.ID = "seven" },
		"a padded ID":      func(p *adapter.Point) { p.ID = "007" },
		"broken metadata":  func(p *adapter.Point) { p.Metadata = []byte(`{"a":`) },
		"list as metadata": func(p *adapter.Point) { p.Metadata = []byte(`[1]`) },
		"NaN":              func(p *adapter.Point) { p.Vector[1] = float32(math.NaN()) },
		"infinity":         func(p *adapter.Point) { p.Vector[1] = float32(math.Inf(1)) },
	} {
		p := point(3, "ana")
		spoil(&p)
		f.fails(what, f.b.Put(f.Context(), []adapter.Point{point(2, "ana"), p}), api.ErrInvalid)
	}
	f.fails("no vector", f.b.Put(f.Context(), []adapter.Point{{ID: ID(2)}}), api.ErrDimensions)
	q := query("ana")
	q.Vector[0] = float32(math.NaN())
	f.fails("NaN in a query", f.searchError(q), api.ErrInvalid)
	q = query("ana")
	q.Limit = -1
	f.fails("a negative limit", f.searchError(q), api.ErrInvalid)
	_, _, err := f.b.Scan(f.Context(), nil, "", 0)
	f.fails("an empty page", err, api.ErrInvalid)

	f.must(f.b.Delete(f.Context(), nil))
	f.must(f.b.Delete(f.Context(), []string{"no ID at all"}))
	f.must(f.b.Shelve(f.Context(), nil, "bob", adapter.ShelfRetired))
	f.finds("after the refusals", query("ana"), 1)
}

func shelve(f *fixture) {
	p := point(1, "")
	p.Shelf, p.Message, p.Metadata = "", true, []byte(`{"a":1}`)
	f.put(p, point(2, "ana"))
	f.must(f.b.Shelve(f.Context(), []string{ID(98), ID(1), ID(99)}, "bob", adapter.ShelfUntrusted))
	p.Scope, p.Shelf = "bob", adapter.ShelfUntrusted
	f.same("shelved", f.get(ID(1))[0], p)
	f.same("its neighbour", f.get(ID(2))[0], point(2, "ana"))
	f.are("all", f.scan("", 10), 1, 2)
	f.finds("its new scope", query("bob"), 1)
}

func manyPoints(f *fixture) {
	var points []adapter.Point
	var ids []string
	var numbers []int
	for n := range 2500 {
		points, ids, numbers = append(points, point(n, "ana")), append(ids, ID(n)), append(numbers, n)
	}
	f.put(points...)
	f.are("Get", f.get(ids...), numbers...)
	f.are("Scan", f.scan("", 500), numbers...)
	f.are("Scan in one page", f.scan("", api.MaxBatch), numbers...)
	q := query("ana")
	q.Limit = api.MaxBatch
	f.finds("Search", q, numbers...)

	f.must(f.b.Shelve(f.Context(), ids[2:], "bob", adapter.ShelfTrusted))
	f.finds("after Shelve", q, 0, 1)
	for range 2 {
		f.must(f.b.Delete(f.Context(), ids[1:]))
	}
	f.are("after Delete", f.scan("", 500), 0)
	f.finds("after Delete", query("ana", "bob"), 0)
}

// largePoints passes the size of a gRPC message, both ways.
func largePoints(f *fixture) {
	var points []adapter.Point
	for n := range 6 {
		p := point(n, "ana")
		p.Text = strings.Repeat("x", api.MaxText)
		points = append(points, p)
	}
	f.put(points...)
	f.finds("Search", query("ana"), 0, 1, 2, 3, 4, 5)
	for i, p := range f.scan("", 10) {
		f.same("Scan", p, points[i])
	}
}

func cancelledAndClosed(f *fixture) {
	f.put(point(1, "ana"))
	all := func(ctx context.Context, want error) {
		f.fails("Prepare", f.b.Prepare(ctx, size), want)
		f.fails("Put", f.b.Put(ctx, []adapter.Point{point(2, "ana")}), want)
		f.fails("Shelve", f.b.Shelve(ctx, []string{ID(1)}, "bob", adapter.ShelfRetired), want)
		f.fails("Delete", f.b.Delete(ctx, []string{ID(1)}), want)
		_, err := f.b.Get(ctx, []string{ID(1)}, false)
		f.fails("Get", err, want)
		_, err = f.b.Search(ctx, []adapter.Query{query("ana")})
		f.fails("Search", err, want)
		_, _, err = f.b.Scan(ctx, nil, "", 1)
		f.fails("Scan", err, want)
		_, err = f.b.Count(ctx, nil)
		f.fails("Count", err, want)
	}
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	all(ctx, context.Canceled)
	f.finds("after cancelled calls", query("ana"), 1)
	f.must(f.b.Close())
	all(f.Context(), api.ErrUnavailable)
	f.another().finds("reopened", query("ana"), 1)
}
