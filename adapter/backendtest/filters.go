package backendtest

import (
	"strings"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
)

// FilterPoints returns the points that FilterCases select from. Point n has ID(n).
func FilterPoints() []adapter.Point {
	var points []adapter.Point
	for n, metadata := range []string{
		0: ``,
		1: `{"v":"red","n":1,"at":"2030-01-01T10:00:00Z","geo":{"lat":52.52,"lon":13.4},"a":{"b":1}}`,
		2: `{"v":["red","blue"],"n":2.5,"at":"2030-01-01T12:00:00+05:00","geo":[{"lat":0,"lon":179.5}],"a":[{"b":1,"c":1},{"b":2,"c":2}]}`,
		3: `{"v":"dark red","n":[0,10],"at":"2030-01-02","geo":{"lat":48.85,"lon":2.35},"a":[{"b":1,"c":2,"content":"x"}]}`,
		4: `{"v":null,"n":"1","at":"2029-12-31 23:59:59.5","a.b":1,"größe":"é"}`,
		5: `{"v":[],"n":9007199254740993,"at":"soon","a":[{"b":[7,8]},{"b":null}]}`,
		6: `{"v":true,"n":-3,"at":5}`,
		7: `{"v":[["red"],null],"n":{"n":1}}`,
		8: `{"v":7,"at":"2030-01-01 10:00"}`,
	} {
		p := point(n, "ana")
		p.Metadata = []byte(metadata)
		points = append(points, p)
	}
	return points
}

// A FilterCase is a filter and the FilterPoints that Qdrant selects with it.
type FilterCase struct {
	Filter string
	Want   []int
}

// FilterCases covers every part of the filter language.
func FilterCases() []FilterCase {
	const red, one, low = `{"key":"v","match":{"value":"red"}}`, `{"key":"n","match":{"value":1}}`, `{"key":"n","range":{"lt":2}}`
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	must := func(condition string, want ...int) FilterCase {
		return FilterCase{`{"must":[` + condition + `]}`, want}
	}
	return []FilterCase{
		{`{}`, all},
		{`{"must":[],"should":[],"must_not":[]}`, all},
		{`{"must":` + red + `,"should":null}`, []int{1, 2}},
		{`{"must":[` + red + `,` + low + `]}`, []int{1}},
		{`{"should":[` + red + `,` + low + `]}`, []int{1, 2, 3, 6}},
		{`{"must_not":[` + red + `,` + low + `]}`, []int{0, 4, 5, 7, 8}},
		{`{"must_not":[{"must":[` + red + `,` + low + `]}]}`, []int{0, 2, 3, 4, 5, 6, 7, 8}},
		{`{"must":[` + low + `],"should":[` + red + `],"must_not":[` + one + `]}`, nil},
		{`{"min_should":{"conditions":[` + red + `,` + low + `,{"key":"n","range":{"gt":9}}],"min_count":2}}`, []int{1, 3}},
		{`{"min_should":{"conditions":[` + red + `],"min_count":2}}`, nil},
		{`{"must_not":[{}]}`, nil},
		must(one, 1),
		must(`{"key":"n","match":{"value":9007199254740993},"range":null}`, 5),
		must(`{"key":"n","match":{"value":9007199254740992}}`),
		must(`{"key":"v","match":{"value":true}}`, 6),
		must(`{"key":"v","match":{"value":false}}`),
		must(`{"key":"v","match":{"any":["blue","dark red"]}}`, 2, 3),
		must(`{"key":"n","match":{"any":[10,-3]}}`, 3, 6),
		must(`{"key":"v","match":{"any":[]}}`),
		must(`{"key":"v","match":{"except":["red"]}}`, 2, 3, 6, 7, 8),
		must(`{"key":"n","match":{"except":[1,0,10]}}`, 2, 4, 5, 6, 7),
		must(`{"key":"v","match":{"except":[]}}`, 1, 2, 3, 6, 7, 8),
		must(`{"key":"v","match":{"text":"k re"}}`, 3),
		must(`{"key":"v","match":{"text":"RED"}}`),
		must(`{"key":"v","match":{"phrase":"dark red"}}`, 3),
		must(`{"key":"v","match":{"text_any":"dark blue"}}`, 2, 3),
		must(`{"key":"n","range":{"gte":1,"lte":2.5}}`, 1, 2),
		must(`{"key":"n","range":{"gt":1,"lt":2.5,"gte":null}}`),
		must(`{"key":"at","range":{"gte":"2030-01-01T10:00:00Z"}}`, 1, 3, 8),
		must(`{"key":"at","range":{"gt":"2029-12-31T23:59:59","lt":"2030-01-01 09:00:00+0100"}}`, 2, 4),
		must(`{"key":"at","range":{"lte":"2030-01-01"}}`, 4),
		must(`{"is_empty":{"key":"v"}}`, 0, 4, 5),
		must(`{"is_null":{"key":"v"}}`, 4),
		must(`{"is_null":{"key":"a[].b"}}`, 5),
		must(`{"key":"v","values_count":{"gte":2}}`, 2, 7),
		must(`{"key":"v","values_count":{"lt":1}}`, 4, 5),
		must(`{"has_id":["`+ID(3)+`","`+strings.ReplaceAll(ID(1), "-", "")+`",12]}`, 1, 3),
		must(`{"has_id":[]}`),
		must(`{"key":"a.b","match":{"value":1}}`, 1),
		must(`{"key":"\"a.b\"","match":{"value":1}}`, 4),
		must(`{"key":"größe","match":{"value":"\u00e9"}}`, 4),
		must(`{"key":"a[].b","match":{"any":[2,8]}}`, 2, 5),
		must(`{"key":"a[1].b","match":{"value":2}}`, 2),
		must(`{"key":"a[0].b","match":{"value":2}}`),
		must(`{"key":"v[]","match":{"value":"red"}}`, 2, 7),
		must(`{"key":"a[].b","match":{"value":1}},{"key":"a[].c","match":{"value":2}}`, 2, 3),
		must(`{"nested":{"key":"a","filter":{"must":[{"key":"b","match":{"value":1}},{"key":"c","match":{"value":2}}]}}}`, 3),
		must(`{"nested":{"key":"a[]","filter":{"must_not":[{"is_empty":{"key":"content"}}]}}}`, 3),
		must(`{"key":"content","match":{"value":"text 4"}}`, 4),
		must(`{"key":"content","match":{"text":"t 6"}}`, 6),
		must(`{"is_empty":{"key":"content"}}`),
		must(`{"key":"geo","geo_radius":{"center":{"lat":52.5,"lon":13.4},"radius":2300}}`, 1),
		must(`{"key":"geo","geo_radius":{"center":{"lat":52.5,"lon":13.4},"radius":2200}}`),
		must(`{"key":"geo","geo_bounding_box":{"top_left":{"lat":50,"lon":0},"bottom_right":{"lat":-1,"lon":20}}}`, 3),
		must(`{"key":"geo","geo_bounding_box":{"top_left":{"lat":60,"lon":179},"bottom_right":{"lat":-1,"lon":-179}}}`, 2),
	}
}

func filters(f *fixture) {
	f.put(FilterPoints()...)
	for _, c := range FilterCases() {
		q := query("ana")
		q.Filter = []byte(c.Filter)
		f.finds("Search "+c.Filter, q, c.Want...)
		f.are("Scan "+c.Filter, f.scan(c.Filter, 4), c.Want...)
		if n := f.count(c.Filter); n != len(c.Want) {
			f.Errorf("Count %s = %d, want %d", c.Filter, n, len(c.Want))
		}
	}

	q := query("ana")
	q.Filter = []byte(`{"must":[{"key":"v","matches":{"value":"red"}}]}`)
	f.fails("Search", f.searchError(q), api.ErrInvalid)
	_, _, err := f.b.Scan(f.Context(), q.Filter, "", 1)
	f.fails("Scan", err, api.ErrInvalid)
	_, err = f.b.Count(f.Context(), q.Filter)
	f.fails("Count", err, api.ErrInvalid)

	deepest := `{"key":"v","match":{"value":"red"}}`
	for range api.MaxNesting - 2 {
		deepest = `{"must":` + deepest + `}`
	}
	q.Filter = []byte(deepest)
	f.finds("the deepest filter", q, 1, 2)
}

func filterCannotWiden(f *fixture) {
	retired := point(3, "ana")
	retired.Shelf = adapter.ShelfRetired
	f.put(point(1, "ana"), point(2, "bob"), retired)
	ids := `{"has_id":["` + ID(1) + `","` + ID(2) + `","` + ID(3) + `"]}`
	for _, documents := range []bool{false, true} {
		q := query("ana")
		q.Documents = documents
		for _, filter := range []string{
			`{"should":[` + ids + `]}`,
			`{"min_should":{"conditions":[` + ids + `],"min_count":1}}`,
			`{"must_not":[{"must_not":[` + ids + `]}]}`,
		} {
			q.Filter = []byte(filter)
			f.finds(filter, q, 1)
		}
		for _, key := range []string{`colorfast_scope`, `\"colorfast_scope\"`} {
			q.Filter = []byte(`{"should":[{"key":"` + key + `","match":{"value":"bob"}}]}`)
			f.fails(key, f.searchError(q), api.ErrInvalid)
		}
	}
}
