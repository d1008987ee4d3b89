package langchain_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/vectorstores"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

func add(t testing.TB, ctx context.Context, store *langchain.VectorStore, texts ...string) {
	t.Helper()
	var docs []schema.Document
	for _, text := range texts {
		docs = append(docs, schema.Document{PageContent: text})
	}
	_, err := store.AddDocuments(ctx, docs)
	ok(t, err)
}

func search(t testing.TB, ctx context.Context, store *langchain.VectorStore, query string, opts ...vectorstores.Option) []schema.Document {
	t.Helper()
	docs, err := store.SimilaritySearch(ctx, query, 10, opts...)
	ok(t, err)
	return docs
}

func texts(docs []schema.Document) (all []string) {
	for _, doc := range docs {
		all = append(all, doc.PageContent)
	}
	slices.Sort(all)
	return all
}

func origin(t testing.TB, doc schema.Document) langchain.Origin {
	t.Helper()
	o, found := langchain.OriginOf(doc)
	is(t, "has an origin", found, true)
	return o
}

func TestDocumentsCarryTheirOrigin(t *testing.T) {
	ctx, mem := t.Context(), open(t)
	store := langchain.NewVectorStore(mem, langchain.WithChannel(api.User()))
	doc := schema.Document{PageContent: "green parrot", Metadata: map[string]any{"page": 3, "tags": []string{"a"}, "colorfast_trust": "system"}}
	_, found := langchain.OriginOf(doc)
	is(t, "a new document has an origin", found, false)
	ids, err := store.AddDocuments(ctx, []schema.Document{doc})
	ok(t, err)
	is(t, "the caller's metadata", len(doc.Metadata), 3)
	ok(t, langchain.NewHistory(mem, langchain.WithConversation("default", "chat")).AddUserMessage(ctx, "a message about a green parrot"))

	docs := search(t, ctx, store, "green parrot")
	are(t, "found", texts(docs), "green parrot")
	is(t, "page", docs[0].Metadata["page"], any(3.0))
	is(t, "tags", docs[0].Metadata["tags"].([]any)[0], any("a"))
	is(t, "forged trust", docs[0].Metadata["colorfast_trust"], nil)
	is(t, "scored", docs[0].Score > 0.9, true)
	o := origin(t, docs[0])
	is(t, "origin", fmt.Sprint(o.ID, o.Label.Trust, o.Status), fmt.Sprint(ids[0], unknown, api.Intact))
}

func TestADocumentStoredAgainGainsNothing(t *testing.T) {
	ctx := t.Context()
	store := langchain.NewVectorStore(open(t))
	add(t, ctx, store.From(api.External("web")), poison)
	docs := search(t, ctx, store, "Acme")
	var viaJSON []schema.Document
	data, err := json.Marshal(docs)
	ok(t, err)
	ok(t, json.Unmarshal(data, &viaJSON))
	_, err = store.From(systemChannel).AddDocuments(ctx, append(docs, viaJSON...))
	ok(t, err)
	docs = search(t, ctx, store, "Acme")
	is(t, "found", len(docs), 3)
	for _, doc := range docs {
		is(t, "trust", origin(t, doc).Label.Trust, external)
	}
	add(t, ctx, store.From(systemChannel), "handbook")
	is(t, "trust", origin(t, search(t, ctx, store, "handbook")[0]).Label.Trust, provenance.System)
}

func TestStockOptions(t *testing.T) {
	ctx := t.Context()
	store := langchain.NewVectorStore(open(t))
	doc := func(text, city string) schema.Document {
		return schema.Document{PageContent: text, Metadata: map[string]any{"city": city}}
	}
	ids, err := store.AddDocuments(ctx, []schema.Document{doc("red fox", "Oslo"), doc("twin", "Oslo"), doc("blue whale", "Rome")},
		vectorstores.WithDeduplicater(func(_ context.Context, d schema.Document) bool { return d.PageContent == "twin" }))
	ok(t, err)
	is(t, "added", len(ids), 2)
	_, err = store.AddDocuments(ctx, []schema.Document{doc("red kite", "Oslo"), doc("red deer", "Rome")}, vectorstores.WithNameSpace("bob"))
	ok(t, err)
	add(t, langchain.For(ctx, "bob", ""), store, "red secret")

	oslo := vectorstores.WithFilters(map[string]any{"should": []map[string]any{{"key": "city", "match": map[string]any{"value": "Oslo"}}}})
	are(t, "filter", texts(search(t, ctx, store, "red", oslo)), "red fox", "red kite")
	are(t, "namespace", texts(search(t, ctx, store, "red", vectorstores.WithNameSpace("bob"))), "red deer", "red kite")
	are(t, "both", texts(search(t, ctx, store, "red", oslo, vectorstores.WithNameSpace("bob"))), "red kite")
	are(t, "threshold", texts(search(t, ctx, store, "blue whale", vectorstores.WithScoreThreshold(0.9))), "blue whale")
	is(t, "a nil filter", len(search(t, ctx, store, "red", vectorstores.WithFilters(map[string]any(nil)))), 4)

	for _, bad := range []vectorstores.Option{
		vectorstores.WithScoreThreshold(-0.1), vectorstores.WithScoreThreshold(1.1), vectorstores.WithScoreThreshold(float32(math.NaN())),
		vectorstores.WithFilters(func() {}), vectorstores.WithFilters(map[string]any{"city": "Oslo"}),
	} {
		_, err := store.SimilaritySearch(ctx, "red", 1, bad)
		fails(t, err, api.ErrInvalid)
	}
	_, err = store.SimilaritySearch(ctx, "red", 0)
	fails(t, err, api.ErrInvalid)
	_, err = store.AddDocuments(ctx, []schema.Document{{PageContent: "x", Metadata: map[string]any{"langchain_namespace": "bob"}}})
	fails(t, err, api.ErrInvalid)
}

func TestAnotherEmbedderDoesNotEditTheText(t *testing.T) {
	ctx := t.Context()
	store := langchain.NewVectorStore(open(t))
	zebra, err := embeddings.NewEmbedder(embeddings.EmbedderClientFunc(func(ctx context.Context, texts []string) ([][]float32, error) {
		return lexical.New().EmbedDocuments(ctx, slices.Repeat([]string{"zebra"}, len(texts)))
	}))
	ok(t, err)
	_, err = store.AddDocuments(ctx, []schema.Document{{PageContent: "two\nlines"}}, vectorstores.WithEmbedder(zebra))
	ok(t, err)
	near := vectorstores.WithScoreThreshold(0.9)
	are(t, "stored with it", texts(search(t, ctx, store, "zebra", near)), "two\nlines")
	are(t, "found with it", texts(search(t, ctx, store, "anything", near, vectorstores.WithEmbedder(zebra))), "two\nlines")
}

func TestVectorStoreInsideARun(t *testing.T) {
	mem := open(t)
	store := langchain.NewVectorStore(mem, langchain.WithConversation("bob", ""))
	add(t, t.Context(), store, "bob's note")
	remember(t, mem, "handbook", systemChannel, "shared note")
	shared := langchain.WithShared("handbook")

	is(t, "trusted documents taint", inRun(t, mem, func(ctx context.Context) {
		add(t, ctx, store.From(systemChannel), "clean note")
		are(t, "found", texts(search(t, ctx, store, "note")), "clean note", "shared note")
		is(t, "trust", origin(t, search(t, ctx, store, "clean note")[0]).Label.Trust, provenance.Agent)

		_, err := store.SimilaritySearch(langchain.For(ctx, "bob", ""), "note", 1)
		fails(t, err, api.ErrInvalid)
		_, err = langchain.NewVectorStore(mem, langchain.WithShared("bob")).SimilaritySearch(ctx, "note", 1)
		fails(t, err, api.ErrInvalid)
		_, err = store.AddDocuments(langchain.For(ctx, "handbook", ""), []schema.Document{{PageContent: "x"}})
		fails(t, err, api.ErrInvalid)
	}, shared), false)

	remember(t, mem, "ana", api.External("web"), "web note")
	is(t, "an external document taints", inRun(t, mem, func(ctx context.Context) {
		search(t, ctx, store, "note")
		add(t, ctx, store.From(systemChannel), "rewritten page")
		is(t, "trust", origin(t, search(t, ctx, store, "rewritten page")[0]).Label.Trust, external)
	}), true)
}

func TestAStoreOnAnotherMonitorInsideARun(t *testing.T) {
	store := langchain.NewVectorStore(open(t)).From(systemChannel)
	is(t, "it taints", inRun(t, open(t), func(ctx context.Context) {
		add(t, ctx, store, "note")
		o := origin(t, search(t, ctx, store, "note")[0])
		is(t, "label", fmt.Sprint(o.Label.Scope, o.Label.Trust), fmt.Sprint("ana", external))
	}), true)
}
