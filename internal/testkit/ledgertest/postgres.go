// Package ledgertest gives tests a PostgreSQL to keep a ledger in, and makes ledgers fail.
package ledgertest

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres returns the URL of a new, empty schema, which is dropped when the test ends. It is
// in the database at COLORFAST_POSTGRES_URL, or else on a server that this process starts
// once and that stops when it exits. With neither, the test is skipped.
func Postgres(t testing.TB) string {
	t.Helper()
	base, err := sharedURL()
	must(t, err)
	schema := "test_" + strings.ToLower(rand.Text())
	must(t, execute(base, "CREATE SCHEMA "+schema))
	t.Cleanup(func() {
		if err := execute(base, "SET lock_timeout = '10s'; DROP SCHEMA "+schema+" CASCADE"); err != nil {
			t.Errorf("dropping the test's schema: %v", err)
		}
	})
	if strings.Contains(base, "?") {
		return base + "&search_path=" + schema
	}
	return base + "?search_path=" + schema
}

var sharedURL = sync.OnceValues(func() (string, error) {
	if url := os.Getenv("COLORFAST_POSTGRES_URL"); url != "" {
		return url, nil
	}
	var err error
	if shared, err = newServer(); err != nil {
		return "", err
	}
	return shared.URL, nil
})

var shared *Server // would stop if it were collected

func execute(url, sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

func must(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}
