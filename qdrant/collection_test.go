package qdrant_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/qdrant"
)

func TestCollections(t *testing.T) {
	server := qdranttest.Find(t)
	for name, test := range map[string]func(*testing.T, *place){
		"New":              newCollection,
		"Distances":        distances,
		"SeveralVectors":   severalVectors,
		"StrictMode":       strictMode,
		"Dropped":          dropped,
		"FiltersOverREST":  filtersOverREST,
		"MetadataSurvives": metadataSurvives,
		"ContentKey":       contentKey,
	} {
		t.Run(name, func(t *testing.T) { test(t, newPlace(t, server)) })
	}
}

func newCollection(t *testing.T, p *place) {
	p.Shards, p.Replicas, p.WriteConsistency, p.Ordering, p.ReadConsistency = 2, 3, 1, "strong", "all"
	b := p.backend()
	if gjson.Get(p.rest("GET", "/exists", ""), "result.exists").Bool() {
		t.Error("connecting made the collection")
	}
	must(t, b.Prepare(t.Context(), 2))
	info := gjson.Get(p.rest("GET", "", ""), "result")
	for path, want := range map[string]string{
		"config.params.vectors.distance":                  "Cosine",
		"config.params.shard_number":                      "2",
		"config.params.replication_factor":                "3",
		"payload_schema.colorfast_scope.params.is_tenant": "true",
	} {
		if got := info.Get(path).String(); got != want {
			t.Errorf("%s = %q, want %q", path, got, want)
		}
	}
	must(t, b.Put(t.Context(), []adapter.Point{point(1, 1, 0)}))
	if hits := search(t, b, adapter.Query{Vector: []float32{1, 0}, Limit: 5}); len(hits) != 1 {
		t.Errorf("got %v", hits)
	}
}

// The threshold is the worst score, whichever way the scores run.
func distances(t *testing.T, p *place) {
	for distance, threshold := range map[string]float32{"dot": 0.5, "euclid": 1.5, "manhattan": 1.5} {
		p.Distance = distance
		b := p.backend()
		must(t, b.Put(t.Context(), []adapter.Point{point(0, 1, 0), point(1, 0.7, 0.7), point(2, -1, 0)}))
		hits := search(t, b, adapter.Query{Vector: []float32{1, 0}, Threshold: threshold, Limit: 5})
		if len(hits) != 2 || hits[0].ID != backendtest.ID(0) || hits[0].Nearness <= hits[1].Nearness || hits[1].Score <= 0 {
			t.Errorf("%s: got %v", distance, hits)
		}
		p.Distance = "Cosine"
		_, err := qdrant.NewBackend(t.Context(), p.Config)
		wantError(t, err, api.ErrInvalid, "not by cosine")
		p.rest("DELETE", "", "")
	}
}

func severalVectors(t *testing.T, p *place) {
	p.rest("PUT", "", `{"vectors":{"image":{"size":3,"distance":"Dot"},"text":{"size":2,"distance":"Dot"},
		"late":{"size":2,"distance":"Dot","multivector_config":{"comparator":"max_sim"}}}}`)
	_, err := qdrant.NewBackend(t.Context(), p.Config)
	wantError(t, err, api.ErrInvalid, `["image" "late" "text"]; set Vector`)
	p.Vector = "late"
	_, err = qdrant.NewBackend(t.Context(), p.Config)
	wantError(t, err, api.ErrFormat, "several vectors")

	p.Vector = "text"
	b := p.backend()
	must(t, b.Put(t.Context(), []adapter.Point{point(1, 3, 4)}))
	got, err := b.Get(t.Context(), []string{backendtest.ID(1)}, true)
	must(t, err)
	if hits := search(t, b, adapter.Query{Vector: []float32{1, 0}, Limit: 5}); hits[0].Score != 3 || !slices.Equal(got[0].Vector, []float32{3, 4}) {
		t.Errorf("got %v and %v", hits, got)
	}
}

func strictMode(t *testing.T, p *place) {
	p.rest("PUT", "", `{"vectors":{"size":384,"distance":"Cosine"},"strict_mode_config":{"enabled":true,
		"unindexed_filtering_retrieve":false,"unindexed_filtering_update":false,"max_query_limit":10,"upsert_max_batchsize":7}}`)
	m := p.monitor(gate.Policy{})
	var items []api.Item
	for n := range 35 {
		items = append(items, api.Item{Text: fmt.Sprint("note ", strings.Repeat("x", n)), Metadata: []byte(`{"langchain_namespace":"a","year":1}`)})
	}
	ids, err := m.Remember(t.Context(), api.Write{Scope: "ana", Channel: api.User(), Items: items})
	must(t, err)
	_, err = m.Revoke(t.Context(), api.Revocation{ID: ids[0], By: "ops"})
	must(t, err)
	q := api.Query{Scope: "ana", Text: "note", Limit: 25, Filter: []byte(`{"must":[{"key":"langchain_namespace","match":{"value":"a"}}]}`)}
	for _, q.Documents = range []bool{false, true} {
		if found, err := m.Search(t.Context(), q); len(found) != 25 {
			t.Errorf("got %d memories, %v", len(found), err)
		}
	}
	if report, err := m.Verify(t.Context(), ""); err != nil || !report.OK() {
		t.Errorf("Verify: %+v, %v", report, err)
	}
	q.Filter = []byte(`{"must":[{"key":"year","match":{"value":1}}]}`)
	_, err = m.Search(t.Context(), q)
	wantError(t, err, api.ErrInvalid, "Create an index")
	must(t, m.Clear(t.Context(), "ana", ""))
}

// A collection that vanishes is a fault to report, and not an empty memory to start again.
func dropped(t *testing.T, p *place) {
	b := p.backend()
	must(t, b.Put(t.Context(), []adapter.Point{point(1, 1, 0)}))
	p.rest("DELETE", "", "")
	wantError(t, b.Put(t.Context(), []adapter.Point{point(2, 1, 0)}), api.ErrUnavailable, p.Collection)
	_, err := b.Get(t.Context(), []string{backendtest.ID(1)}, false)
	wantError(t, err, api.ErrUnavailable, p.Collection)
}

// The suite's expected results are checked against the server's own reading of the JSON.
func filtersOverREST(t *testing.T, p *place) {
	must(t, p.backend().Put(t.Context(), backendtest.FilterPoints()))
	for _, c := range backendtest.FilterCases() {
		var want []string
		for _, n := range c.Want {
			want = append(want, `"`+backendtest.ID(n)+`"`)
		}
		reply := p.rest("POST", "/points/scroll", `{"limit":100,"filter":`+c.Filter+`}`)
		if got := gjson.Get(reply, "result.points.#.id").Raw; got != "["+strings.Join(want, ",")+"]" {
			t.Errorf("%s selects %s, want %v", c.Filter, got, c.Want)
		}
	}
}

// Metadata that the monitor accepts or adopts must not come back looking rewritten.
func metadataSurvives(t *testing.T, p *place) {
	m, err := qdrant.Open(t.Context(), p.Config, p.ledger, nil, gate.Policy{})
	must(t, err)
	defer m.Close()
	r := rand.New(rand.NewPCG(1, 2))
	cases := []string{
		`{"a":1.0,"b":-0.0,"c":1e19,"d":5e-324,"e":1.7976931348623157e308,"f":9007199254740993}`,
		`{"😀":1,"\uffff":2,"":{},"a\u0000":[[],null]}`,
		strings.Repeat(`{"a":`, api.MaxNesting) + "1" + strings.Repeat("}", api.MaxNesting),
	}
	var foreign []string
	for n := range 200 {
		for _, x := range []float64{r.Float64() * 1000, math.Float64frombits(r.Uint64() >> 2), float64(r.Int64N(1e14)) / math.Pow10(r.IntN(15))} {
			metadata := fmt.Sprintf(`{"n":%d,"x":%v,"a":[0.5,{"b":%[2]v}]`, n, x)
			cases = append(cases, metadata+"}")
			foreign = append(foreign, fmt.Sprintf(`{"id":%d,"vector":[1,0],"payload":%s,"data":"text"}}`, len(foreign), metadata))
		}
	}
	var items []api.Item
	for _, metadata := range cases {
		items = append(items, api.Item{Text: "text", Metadata: []byte(metadata), Vector: []float32{1, 0}})
	}
	ids, err := m.Remember(t.Context(), api.Write{Scope: "ana", Channel: api.User(), Items: items})
	must(t, err)
	p.rest("PUT", "/points?wait=true", `{"points":[`+strings.Join(foreign, ",")+`]}`)
	_, err = m.(*adapter.Monitor).Adopt(t.Context(), adapter.Adoption{Scope: "ana", Channel: api.External("import")})
	must(t, err)
	for range 10 { // the server parses and prints every payload again
		p.rest("POST", "/points/payload?wait=true", `{"filter":{},"payload":{"colorfast_scope":"ana"}}`)
	}
	p.rest("POST", "/points/payload?wait=true", `{"points":["`+ids[0]+`"],"payload":{"e":1.797693134862e308}}`)

	report, err := m.Verify(t.Context(), "")
	if err != nil || int(report.Points) != len(cases)+len(foreign) || len(report.Missing) > 0 || !slices.Equal(report.Rewritten, ids[:1]) {
		t.Errorf("of %d points, %d are rewritten and %d missing, %v; want only the one that was changed",
			report.Points, len(report.Rewritten), len(report.Missing), err)
	}
}

func contentKey(t *testing.T, p *place) {
	p.ContentKey = "body"
	b, one := p.backend(), point(1, 1, 0)
	must(t, b.Put(t.Context(), []adapter.Point{one}))
	stored := gjson.Get(p.rest("GET", "/points/"+one.ID, ""), "result.payload.body").Str
	if hits := search(t, b, adapter.Query{Vector: one.Vector, Limit: 1}); stored != one.Text || hits[0].Text != one.Text {
		t.Errorf("stored %q, found %v", stored, hits)
	}
	for _, key := range []string{"body", "colorfast_scope"} {
		one.Metadata = []byte(`{"` + key + `":"bob"}`)
		wantError(t, b.Put(t.Context(), []adapter.Point{one}), api.ErrInvalid, "reserved")
	}
}
