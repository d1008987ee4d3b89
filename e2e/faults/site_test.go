// Package faults breaks the stores, the clock and the processes under a real
// monitor, and checks that it loses nothing and allows nothing for it.
package faults

import (
	"context"
	"database/sql"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/qdrant"
)

var long = flag.Bool("long", false, "run each fault at full length")

// scale picks a size by the -long flag.
func scale[T any](quick, full T) T {
	if *long {
		return full
	}
	return quick
}

const policyFile = "testdata/policy.yaml"

// A site is where a monitor's stores are. Another process can be given it as JSON.
type site struct {
	Ledger             ledger.Config
	Content            string // the embedded store's file
	Qdrant, Collection string // used instead, if set
}

func siteAt(t *testing.T, url string) site {
	return site{Ledger: ledger.Config{URL: url, Key: ledger.NewKey()}, Content: filepath.Join(t.TempDir(), embedded.ContentFile)}
}

func onSQLite(t *testing.T) site   { return siteAt(t, filepath.Join(t.TempDir(), embedded.LedgerFile)) }
func onPostgres(t *testing.T) site { return siteAt(t, ledgertest.Postgres(t)) }

func onBoth(t *testing.T, test func(*testing.T, site)) {
	t.Run("sqlite", func(t *testing.T) { test(t, onSQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, onPostgres(t)) })
}

func (s site) isPostgres() bool { return strings.HasPrefix(s.Ledger.URL, "postgres") }

func (s site) backend(ctx context.Context) (adapter.Backend, error) {
	if s.Qdrant != "" {
		return qdrant.NewBackend(ctx, qdrant.Config{Addr: s.Qdrant, Collection: s.Collection})
	}
	return embedded.NewBackend(ctx, s.Content)
}

// A host is a monitor, and its content store as any other program reaches it.
type host struct {
	*adapter.Monitor
	store adapter.Backend
}

func (s site) connect(ctx context.Context, options ...adapter.Option) (host, error) {
	policy, err := gate.LoadPolicy(policyFile)
	if err != nil {
		return host{}, err
	}
	store, err := s.backend(ctx)
	if err != nil {
		return host{}, err
	}
	config := adapter.Config{Ledger: s.Ledger, Backend: store, Policy: policy, Embedder: byteCounts{}}
	for _, apply := range options {
		apply(&config)
	}
	m, err := adapter.Open(ctx, config)
	return host{m, store}, err
}

func (s site) open(t *testing.T, options ...adapter.Option) host {
	t.Helper()
	h, err := s.connect(t.Context(), options...)
	check(t, err)
	t.Cleanup(func() { h.Close() })
	return h
}

// openSQL reaches a database past the product.
func openSQL(t *testing.T, url string) *sql.DB {
	driver := "sqlite3"
	if strings.HasPrefix(url, "postgres") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, url)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t *testing.T, db *sql.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(statement, args...)
	check(t, err)
}

// byteCounts is a cheap embedder. The stored fixture's vectors are its own, so it must not change.
type byteCounts struct{}

func (byteCounts) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	vector := make([]float32, 8)
	for _, b := range []byte(text) {
		vector[b%8]++
	}
	return vector, nil
}

func (e byteCounts) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i], _ = e.EmbedQuery(ctx, text)
	}
	return vectors, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
