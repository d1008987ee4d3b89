package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// traffic is two hosts that write until it stops.
type traffic struct {
	t              *testing.T
	acked          acks
	stored, failed [2]atomic.Int64
	stopped        atomic.Bool
	hosts          sync.WaitGroup
}

func startTraffic(t *testing.T, cfg Config) *traffic {
	tr := &traffic{t: t}
	for host := range 2 {
		l := open(t, cfg)
		tr.hosts.Go(func() {
			underLoad(l, forever, func(r *Record, err error) bool {
				if err == nil {
					tr.acked.add(t, r.Pos, r.Detail.Value)
					tr.stored[host].Add(1)
				} else if tr.failed[host].Add(1); errors.Is(err, ErrTampered) {
					t.Error(err)
					tr.stopped.Store(true)
				}
				time.Sleep(2 * time.Millisecond)
				return !tr.stopped.Load()
			})
		})
	}
	t.Cleanup(tr.stop)
	return tr
}

// flows returns once each host has stored some more.
func (tr *traffic) flows() {
	tr.t.Helper()
	for host := range 2 {
		for target, began := tr.stored[host].Load()+100, time.Now(); tr.stored[host].Load() < target; time.Sleep(time.Millisecond) {
			if tr.stopped.Load() || time.Since(began) > time.Minute {
				tr.t.Fatalf("host %d has stopped storing", host)
			}
		}
	}
}

func (tr *traffic) stop() {
	tr.stopped.Store(true)
	tr.hosts.Wait()
}

func (tr *traffic) wantStored(cfg Config) {
	tr.stop()
	tr.acked.wantStored(tr.t, cfg)
	tr.t.Logf("%d updates were stored and %d failed", len(tr.acked.values), tr.failed[0].Load()+tr.failed[1].Load())
}

func TestPostgresRestart(t *testing.T) {
	server := ledgertest.StartPostgres(t)
	cfg := Config{URL: server.URL, Key: NewKey()}
	idle := open(t, cfg)
	add(t, idle, fact("v"))
	load := startTraffic(t, cfg)
	for range rounds(1, 20) {
		load.flows()
		server.Restart(t)
		add(t, idle, fact("its connections are dead, and it does not notice"))
	}
	load.flows()
	load.wantStored(cfg)
}

func TestPostgresFailoverAndRollingRestart(t *testing.T) {
	a := ledgertest.StartPostgres(t)
	b := a.StartStandby(t, true)
	cfg := Config{URL: ledgertest.URLOf(b, a), Key: NewKey()} // the standby comes first
	idle := open(t, cfg)
	add(t, idle, fact("v"))
	load := startTraffic(t, cfg)
	for _, step := range []func(){
		func() { a.Stop(t); b.Promote(t) },
		func() { a.Follow(t, b, true) },
		func() { a.ShutDown(t); a.Start(t) },
		func() { b.ShutDown(t); a.Promote(t) },
		func() { b.Follow(t, a, true) },
		func() { a.ShutDown(t); a.Start(t) },
	} {
		load.flows()
		step()
		add(t, idle, fact("it does not notice"))
	}
	load.flows()
	load.wantStored(cfg)
}

// A switchover may leave the old primary running, and its connections open.
func TestAHostLeavesAServerThatTurnsReadOnly(t *testing.T) {
	a := ledgertest.StartPostgres(t)
	b := a.StartStandby(t, true)
	cfg := Config{URL: ledgertest.URLOf(a, b), Key: NewKey()}
	l := open(t, cfg)
	add(t, l, fact("before", key(1)))
	a.Set(t, "default_transaction_read_only", "on")
	b.Promote(t)
	add(t, open(t, cfg), fact("by another host", key(1)))
	add(t, l, fact("after", key(1)))
	wantPositions(t, view(t, l).Under(key(1)), 0, 1, 2)
}

func TestAFailoverThatLosesRecordsFailsClosed(t *testing.T) {
	a := ledgertest.StartPostgres(t)
	key := NewKey()
	check(t, open(t, Config{URL: a.URL, Key: key}).Close())
	b := a.StartStandby(t, false)
	l := open(t, Config{URL: ledgertest.URLOf(a, b), Key: key})
	b.ShutDown(t)
	add(t, l, fact("only on the primary"))
	a.Stop(t)
	b.Start(t)
	b.Promote(t)
	wantErr(t, l.Update(t.Context(), appending(fact("v"))), ErrTampered)
}

func TestScrubWaitsForWhatKeepsErasedRows(t *testing.T) {
	primary := ledgertest.StartPostgres(t)
	cfg := Config{URL: primary.URL, Key: NewKey()}
	l, db := open(t, cfg), openTables(t, cfg)
	db.do(t, `CREATE DATABASE other`)
	standby := primary.StartStandby(t, true)
	holds := func(name, url, query string) {
		text := fmt.Sprint("secret-", name)
		r := fact(text)
		add(t, l, r)
		old, err := openTables(t, Config{URL: url}).BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
		check(t, err)
		_, err = old.Exec(query)
		check(t, err)
		time.Sleep(1500 * time.Millisecond) // a standby reports once a second
		add(t, l, erasure(r.Pos))
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		wantErr(t, l.Scrub(ctx), context.DeadlineExceeded)
		check(t, errors.Join(old.Rollback(), l.Scrub(t.Context())))
		if db.do(t, `CHECKPOINT`); inFiles(t, filepath.Join(primary.Dir, "base"), text) {
			t.Errorf("%s is still in a file", text)
		}
	}
	holds("writer", primary.URL+"&dbname=other", `SELECT pg_current_xact_id()`)
	holds("standby", standby.URL, `SELECT 1`)
	db.do(t, `SELECT pg_create_physical_replication_slot('standby')`)
	standby.Set(t, "primary_slot_name", "standby")
	holds("slot", standby.URL, `SELECT 1`)
}

func TestThroughPgBouncer(t *testing.T) {
	server := ledgertest.StartPostgres(t)
	direct := openTables(t, Config{URL: server.URL})
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			pooled, schema := server.StartPgBouncer(t, mode), "by_"+mode
			direct.do(t, `CREATE SCHEMA `+schema)
			cfg := Config{URL: pooled + "&search_path=" + schema, Key: NewKey()}
			load := startTraffic(t, cfg)
			load.flows()
			l := open(t, cfg)
			r := fact("secret")
			add(t, l, r)
			add(t, l, erasure(r.Pos))
			check(t, l.Scrub(t.Context()))
			if load.wantStored(cfg); load.failed[0].Load()+load.failed[1].Load() > 0 {
				t.Error("some updates failed")
			}
			direct.do(t, `SELECT FROM `+schema+`.log`)

			// Four transactions at once take every session that the ledger has used.
			other := openTables(t, Config{URL: pooled + "&default_query_exec_mode=simple_protocol"})
			for range 4 {
				tx, err := other.Begin()
				check(t, err)
				defer func() { check(t, tx.Rollback()) }()
				var left int
				check(t, tx.QueryRow(`SELECT (SELECT count(*) FROM pg_settings WHERE source = 'session' AND context = 'user'
					AND setting <> reset_val AND name NOT LIKE 'transaction%') + (SELECT count(*) FROM pg_prepared_statements)`).Scan(&left))
				if left > 0 {
					t.Errorf("another client finds %d settings or statements in its session", left)
				}
			}
		})
	}
}
