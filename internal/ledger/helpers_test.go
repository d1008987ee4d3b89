package ledger

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/colorfast/colorfast/internal/ledger/store"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/provenance"
)

var long = flag.Bool("long", false, "run the fault tests at full length")

// A site gives the Config of a new, empty database.
type site func(testing.TB) Config

func onSQLite(t testing.TB) Config {
	return Config{URL: filepath.Join(t.TempDir(), "ledger.db"), Key: NewKey()}
}

func onPostgres(t testing.TB) Config { return Config{URL: ledgertest.Postgres(t), Key: NewKey()} }

func onBoth[T interface{ Run(string, func(T)) bool }](t T, test func(T, site)) {
	t.Run("sqlite", func(t T) { test(t, onSQLite) })
	t.Run("postgres", func(t T) { test(t, onPostgres) })
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func open(t testing.TB, cfg Config) *Ledger {
	t.Helper()
	l, err := Open(t.Context(), cfg)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func view(t testing.TB, l *Ledger) *View {
	t.Helper()
	v, err := l.View(t.Context())
	check(t, err)
	return v
}

func key(n int) Key { return Key{14: byte(n >> 8), 15: byte(n), 0: byte(n >> 16), 1: 1} }

func fact(value string, keys ...Key) *Record {
	return &Record{Kind: Fact, Time: time.Now(), Trust: provenance.TrustedTool, Keys: keys, Detail: Detail{Value: value}}
}

func erasable(value string, valueKeys ...Key) *Record {
	r := fact(value)
	r.ValueKeys = valueKeys
	return r
}

func erasure(targets ...int64) *Record {
	return &Record{Kind: Erase, Time: time.Now(), Targets: targets}
}

func appending(records ...*Record) func(*Tx) error {
	return func(tx *Tx) error {
		for _, r := range records {
			tx.Append(r)
		}
		return nil
	}
}

func add(t testing.TB, l *Ledger, records ...*Record) {
	t.Helper()
	check(t, l.Update(t.Context(), appending(records...)))
}

// addMany appends n facts under keys.
func addMany(t testing.TB, l *Ledger, n int, keys ...Key) {
	t.Helper()
	records := make([]*Record, n)
	for i := range records {
		records[i] = fact(fmt.Sprint(i), keys...)
	}
	add(t, l, records...)
}

// collect returns the positions of the first limit records, or of all if limit is negative.
func collect(records iter.Seq2[*Record, error], limit int) (found []int64, err error) {
	for r, err := range records {
		if err != nil {
			return found, err
		}
		if found = append(found, r.Pos); len(found) == limit {
			break
		}
	}
	return found, nil
}

func wantPositions(t testing.TB, records iter.Seq2[*Record, error], want ...int64) {
	t.Helper()
	got, err := collect(records, -1)
	check(t, err)
	if !slices.Equal(got, want) {
		t.Fatalf("got positions %v, want %v", got, want)
	}
}

func verify(t testing.TB, l *Ledger, earlier string) Report {
	t.Helper()
	report, err := l.Verify(t.Context(), earlier, nil)
	check(t, err)
	return report
}

func wantWhole(t testing.TB, l *Ledger, earlier string) {
	t.Helper()
	if report := verify(t, l, earlier); len(report.Problems) > 0 {
		t.Fatalf("verify: %q", report.Problems)
	}
}

func checkpoint(t testing.TB, l *Ledger) Checkpoint {
	t.Helper()
	c, err := l.Checkpoint(t.Context())
	check(t, err)
	return c
}

func countSteps(t testing.TB, cfg Config, step ledgertest.Step) *atomic.Int64 {
	n := new(atomic.Int64)
	ledgertest.Inject(t, cfg.URL, func(s ledgertest.Step) error {
		if s == step {
			n.Add(1)
		}
		return nil
	})
	return n
}

// tables reaches a ledger's rows past the package.
type tables struct{ *sql.DB }

func openTables(t testing.TB, cfg Config) tables {
	t.Helper()
	driver, source := "pgx", cfg.URL
	if store.IsFile(cfg.URL) {
		driver, source = "sqlite3", "file:"+(&url.URL{Path: cfg.URL}).EscapedPath()
	}
	db, err := sql.Open(driver, source)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return tables{db}
}

func (db tables) do(t testing.TB, query string, args ...any) {
	t.Helper()
	_, err := db.Exec(query, args...)
	check(t, err)
}
