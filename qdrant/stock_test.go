package qdrant_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/vectorstores"
	stock "github.com/tmc/langchaingo/vectorstores/qdrant"

	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/langchain"
)

func (p *place) stockStore() vectorstores.VectorStore {
	s, err := stock.New(stock.WithURL(url.URL{Scheme: "http", Host: p.server}), stock.WithCollectionName(p.Collection), stock.WithEmbedder(lexical.New()))
	must(p.t, err)
	return s
}

func documents() (docs []schema.Document) {
	vendors := []string{"Acme", "Globex", "Initech", "Umbrella", "Hooli"}
	for n := range 60 {
		docs = append(docs, schema.Document{
			// Each is of another length, so that no two tie.
			PageContent: fmt.Sprintf("Invoice %d from %s\nfor%s", n, vendors[n%5], strings.Repeat(" paper", n+1)),
			Metadata: map[string]any{
				"vendor": vendors[n%5], "n": n, "total": float64(n*110) / 100, "paid": n%2 == 0, "tags": []string{"a", vendors[n%3]},
				"due": time.Date(2030, 1, 1+n, 0, 0, 0, 0, time.UTC), "address": map[string]any{"floor": n % 4, "note": nil},
			},
		})
	}
	return append(docs, schema.Document{PageContent: "An invoice from Acme with no metadata"})
}

// Each store writes a collection, and both read both. All four must answer alike.
func TestSameDocumentsAsTheStockStore(t *testing.T) {
	server := qdranttest.Find(t)
	theirs, ours := newPlace(t, server), newPlace(t, server)
	theirs.rest("PUT", "", `{"vectors":{"size":384,"distance":"Cosine"}}`)
	reference, written := theirs.stockStore(), langchain.NewVectorStore(ours.monitor(gate.Policy{}))
	for _, s := range []vectorstores.VectorStore{reference, written} {
		if ids, err := s.AddDocuments(t.Context(), documents()); len(ids) != len(documents()) {
			t.Fatal(ids, err)
		}
	}
	others := map[string]vectorstores.VectorStore{
		"ours":                          written,
		"ours on the stock collection":  langchain.NewVectorStore(theirs.monitor(gate.Policy{})),
		"the stock store on our points": ours.stockStore(),
	}
	filter := func(text string) vectorstores.Option {
		var f map[string]any
		must(t, json.Unmarshal([]byte(text), &f))
		return vectorstores.WithFilters(f)
	}
	for i, option := range []vectorstores.Option{
		vectorstores.WithScoreThreshold(0),
		vectorstores.WithScoreThreshold(0.4),
		filter(`{"must":[{"key":"vendor","match":{"value":"Globex"}}]}`),
		filter(`{"must":[{"key":"paid","match":{"value":true}}],"must_not":[{"key":"tags","match":{"any":["Acme"]}}]}`),
		filter(`{"should":[{"key":"total","range":{"gte":60.5}},{"key":"address.floor","match":{"value":3}}]}`),
		filter(`{"must":[{"key":"due","range":{"lt":"2030-01-09T00:00:00Z"}}]}`),
		filter(`{"should":[{"is_empty":{"key":"vendor"}},{"key":"content","match":{"text":"Hooli"}}]}`),
	} {
		for query, n := range map[string]int{"invoice from Acme": 100, "Globex invoice 11 paper": 4, "Initech paper": 1} {
			want := plainSearch(t, reference, query, n, option)
			if len(want) == 0 {
				t.Errorf("option %d, %q: nothing to compare", i, query)
			}
			for name, s := range others {
				if got := plainSearch(t, s, query, n, option); !reflect.DeepEqual(got, want) {
					t.Errorf("option %d, %q, %s:\n got %v\nwant %v", i, query, name, got, want)
				}
			}
		}
	}
}

// plainSearch leaves out the keys that Colorfast adds.
func plainSearch(t *testing.T, s vectorstores.VectorStore, query string, n int, option vectorstores.Option) []schema.Document {
	docs, err := s.SimilaritySearch(t.Context(), query, n, option)
	must(t, err)
	for _, doc := range docs {
		maps.DeleteFunc(doc.Metadata, func(key string, _ any) bool { return strings.HasPrefix(key, "colorfast_") })
	}
	return docs
}
