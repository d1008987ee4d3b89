package qdrant_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/qdrant"
)

func TestConformance(t *testing.T) {
	server := qdranttest.Find(t)
	backendtest.Run(t, func(t *testing.T) backendtest.Store {
		config := newPlace(t, server).Config
		return func() (adapter.Backend, error) { return qdrant.NewBackend(t.Context(), config) }
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, class error, text string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want %q and %q", err, class, text)
	}
}

// A place is a collection that does not exist yet, and a ledger to go with it.
type place struct {
	qdrant.Config
	t              testing.TB
	server, ledger string // the REST address, and a path
}

func newPlace(t testing.TB, s *qdranttest.Server) *place {
	config := qdrant.Config{Addr: s.Addr, Collection: qdranttest.Collection(t, s.Addr)}
	return &place{config, t, s.REST, filepath.Join(t.TempDir(), "ledger.db")}
}

func (p *place) backend() *qdrant.Backend {
	p.t.Helper()
	b, err := qdrant.NewBackend(p.t.Context(), p.Config)
	must(p.t, err)
	p.t.Cleanup(func() { must(p.t, b.Close()) })
	return b
}

func (p *place) monitor(policy gate.Policy) api.Monitor {
	p.t.Helper()
	m, err := qdrant.Open(p.t.Context(), p.Config, p.ledger, lexical.New(), policy)
	must(p.t, err)
	p.t.Cleanup(func() { must(p.t, m.Close()) })
	return m
}

// rest sends a request about the collection as another program would, and returns the reply.
func (p *place) rest(method, path, body string) string {
	p.t.Helper()
	if p.server == "" {
		p.t.Skip("set COLORFAST_QDRANT_REST to the host and port of the server's REST interface")
	}
	url := "http://" + p.server + "/collections/" + p.Collection + path
	request, err := http.NewRequestWithContext(p.t.Context(), method, url, strings.NewReader(body))
	must(p.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		p.t.Fatalf("%s %s %.200s: %s, %v", method, path, body, bytes.TrimSpace(reply), err)
	}
	return string(reply)
}

func vectorJSON(t testing.TB, text string) string {
	v, err := lexical.New().EmbedQuery(t.Context(), text)
	must(t, err)
	data, err := json.Marshal(v)
	must(t, err)
	return string(data)
}

func point(n int, vector ...float32) adapter.Point {
	return adapter.Point{ID: backendtest.ID(n), Scope: "ana", Shelf: adapter.ShelfTrusted, Text: "text", Vector: vector}
}

func search(t testing.TB, b *qdrant.Backend, q adapter.Query) []adapter.Hit {
	t.Helper()
	q.Scopes = []string{"ana"}
	hits, err := b.Search(t.Context(), []adapter.Query{q})
	must(t, err)
	return hits[0]
}
