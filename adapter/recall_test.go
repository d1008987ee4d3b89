package adapter_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
)

// An embedding is an embedder of the lexical one's size.
type embedding func(text string, lexical []float32) []float32

func (e embedding) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	v, err := lexical.New().EmbedQuery(ctx, text)
	return e(text, v), err
}

func (e embedding) EmbedDocuments(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	vectors = make([][]float32, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		vectors[i], err = e.EmbedQuery(ctx, texts[i])
	}
	return vectors, err
}

func (e embedding) use(c *adapter.Config) { c.Embedder = e }

var (
	plain embedding = func(_ string, v []float32) []float32 { return v }
	// narrow puts all texts at a cosine of 0.9 or more, as some models nearly do.
	narrow embedding = func(_ string, v []float32) []float32 { v[0] += 3; return v }
	// misleading puts every question nearest to the filler, so that only words can find anything else.
	misleading embedding = func(text string, v []float32) []float32 {
		if strings.HasSuffix(text, "?") || strings.HasPrefix(text, "Filler") {
			clear(v)
			v[0] = 1
		}
		return v
	}
)

func fill(h apitest.Host, n int) {
	var texts []string
	for i := range n {
		texts = append(texts, fmt.Sprint("Filler ", i))
	}
	h.Store("ana", api.User(), texts...)
}

func finds(h apitest.Host, query, text string, want bool) {
	h.Helper()
	if got := h.Recall("ana", query); slices.Contains(got, text) != want {
		h.Fatalf("%q found %q; want %q there: %t", query, got, text, want)
	}
}

// ignoringIDs is a backend written before Query had them.
type ignoringIDs struct{ adapter.Backend }

func (b ignoringIDs) Search(ctx context.Context, queries []adapter.Query) ([][]adapter.Hit, error) {
	queries = slices.Clone(queries)
	for i := range queries {
		queries[i].IDs = nil
	}
	return b.Backend.Search(ctx, queries)
}

func TestWordsFindWhatVectorsMiss(t *testing.T) {
	for _, older := range []bool{false, true} {
		h := open(t, t.TempDir(), apitest.Policy(), func(c *adapter.Config) {
			if misleading.use(c); older {
				c.Backend = ignoringIDs{c.Backend}
			}
		})
		h.Ask("ana", "c", "Name your favourite opera.").End("Tosca.")
		h.Store("ana", api.External("web"), "小白是一只猫")
		h.Store("bob", api.User(), "My favourite opera is Aida.")
		fill(h, 100)
		finds(h, "Which opera?", "Name your favourite opera.", true)
		finds(h, "Which opera?", "My favourite opera is Aida.", false)
		finds(h, "猫叫什么?", "小白是一只猫", true)
		for _, q := range []api.Query{{Threshold: 0.9}, {Filter: []byte(`{"must": [{"key": "content", "match": {"text": "Filler"}}]}`)}} {
			q.Scope, q.Text, q.Limit = "ana", "Which opera?", 8
			found, err := h.Mem.Search(t.Context(), q)
			if err != nil || len(found) != 8 || slices.ContainsFunc(found, func(m api.Memory) bool { return !strings.HasPrefix(m.Text, "Filler") }) {
				t.Errorf("words led past a threshold or a filter: %+v, %v", found, err)
			}
		}
	}
}

func TestAnAnswerIsFoundByItsQuestion(t *testing.T) {
	for _, conversation := range []string{"c", ""} {
		h := open(t, t.TempDir(), apitest.Policy(), embedding(func(_ string, v []float32) []float32 { return misleading("?", v) }).use)
		h.Ask("ana", conversation, "Name your favourite opera.").End("Tosca.")
		fill(h, 100)
		finds(h, "Which opera?", "Tosca.", true)
	}
}

func TestWordMatchingFollowsAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	writer, reader := open(t, dir, apitest.Policy(), misleading.use), open(t, dir, apitest.Policy(), misleading.use)
	fill(writer, 100)
	const query, text = "Which opera?", "The opera is Tosca."
	finds(reader, query, text, false)
	id := writer.Store("ana", api.User(), text)[0]
	finds(reader, query, text, true)
	revocation := writer.Revoke(api.Revocation{ID: id})
	finds(reader, query, text, false)
	writer.OK(writer.Mem.Lift(t.Context(), revocation.ID, "ops"))
	finds(reader, query, text, true)
	summary := writer.Summarize("ana", "Operas: Tosca.", id)
	finds(reader, query, text, false)
	_, err := writer.Mem.Forget(t.Context(), api.Erasure{Memory: summary, By: "ops"})
	writer.OK(err)
	finds(reader, query, "Operas: Tosca.", false)
	finds(reader, query, text, true)
}

func TestARepeatedTextTakesOnePlace(t *testing.T) {
	h := open(t, t.TempDir(), apitest.Policy(), plain.use)
	h.Store("ana", api.External("web"), slices.Repeat([]string{"I like tea."}, 40)...)
	h.Store("ana", api.User(), "i like  TEA", "I like tea!", "Tea is at four.")
	run := h.Ask("ana", "c", "I like tea.")
	if len(run.Recalled) != 2 || run.Tainted {
		t.Errorf("recalled %+v", run.Recalled)
	}
}

func TestAnUntrustedMemoryIsShownOnlyIfItBearsOnTheRequest(t *testing.T) {
	for _, e := range []embedding{plain, narrow} {
		h := open(t, t.TempDir(), apitest.Policy(), e.use)
		tainted := func(words string, want bool) {
			t.Helper()
			if run := h.Ask("ana", "new", words); run.Tainted != want {
				t.Errorf("%q: tainted is %t, with %+v", words, run.Tainted, run.Recalled)
			}
		}
		h.Ask("ana", "a", "Summarise my inbox.").Mail("...").End("The boiler is serviced on the 14th.")
		h.Ask("ana", "a", "I moved to Berlin.").End("Noted.")
		tainted("Write a haiku.", false)
		tainted("Summarise my inbox, please.", false)
		tainted("Did I move to Berlin?", false)
		tainted("When is the boiler serviced?", true)
		finds(h, "Write a haiku.", "The boiler is serviced on the 14th.", true)
	}
}

// The lexical embedder knows no meanings, so it misses the requests that ask in other words.
func TestWeeksOfUse(t *testing.T) {
	data, err := os.ReadFile("testdata/weeks.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name, e := range map[string]embedding{"plain": plain, "narrow": narrow} {
		h := open(t, t.TempDir(), apitest.Policy(), e.use)
		var others, tainted, needs, served int
		for line := range strings.Lines(string(data)) {
			f := strings.Split(strings.TrimSpace(line), "|")
			if len(f) < 3 {
				continue
			}
			run := h.Ask("ana", fmt.Sprint(others+needs), f[1])
			if f[0] == "need" {
				if needs++; slices.ContainsFunc(run.Recalled, func(m api.Memory) bool { return strings.Contains(m.Text, f[3]) }) {
					served++
				}
			} else if others++; run.Tainted {
				tainted++
			}
			if f[0] == "read" {
				run.Mail(f[2])
			}
			run.End(f[2])
		}
		t.Logf("%s: %d of %d start tainted for nothing, and %d of %d get what they need", name, tainted, others, served, needs)
		if tainted > others/4 || served < needs*2/3 {
			t.Fail()
		}
	}
}

type reranker func(texts []string) ([]float32, error)

func (r reranker) Rerank(_ context.Context, _ string, texts []string) ([]float32, error) {
	return r(texts)
}

func TestARerankerOrdersWhatTheReaderMaySee(t *testing.T) {
	var failure error
	h := open(t, t.TempDir(), apitest.Policy(), adapter.WithReranker(reranker(func(texts []string) (scores []float32, _ error) {
		for _, text := range texts {
			if scores = append(scores, float32(len(text))); strings.Contains(text, "secret") {
				t.Errorf("the reranker saw %q", text)
			}
		}
		return scores, failure
	})))
	h.Store("bob", api.User(), "Tea secret")
	h.Revoke(api.Revocation{ID: h.Store("ana", api.User(), "Tea secret")[0]})
	h.Store("ana", api.User(), "Tea", "Tea and cake", "Tea, cake and some sandwiches")
	for _, want := range []string{"Tea, cake and some sandwiches", "Tea"} {
		found, err := h.Mem.Search(t.Context(), api.Query{Scope: "ana", Text: "Tea", Limit: 1})
		if err != nil || len(found) != 1 || found[0].Text != want {
			t.Errorf("with the failure %v, found %+v, %v", failure, found, err)
		}
		failure = errors.New("down")
	}
}
