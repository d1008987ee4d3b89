package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// inBackground starts an update and returns where its result will be.
func inBackground(ctx context.Context, l *Ledger, f func(*Tx) error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- l.Update(ctx, f) }()
	return result
}

// hold starts an update that appends nothing and keeps the lock until release is called.
func hold(t *testing.T, l *Ledger) (release func() error) {
	entered, leave := make(chan struct{}), make(chan struct{})
	result := inBackground(t.Context(), l, func(*Tx) error { close(entered); <-leave; return nil })
	<-entered
	return func() error { close(leave); return <-result }
}

// enqueue starts an update, and returns once it leads or waits its turn.
func enqueue(ctx context.Context, l *Ledger, f func(*Tx) error) <-chan error {
	state := func() string {
		l.writer.mu.Lock()
		defer l.writer.mu.Unlock()
		return fmt.Sprint(l.writer.leading, len(l.writer.queue))
	}
	before, result := state(), inBackground(ctx, l, f)
	for state() == before {
		runtime.Gosched()
	}
	return result
}

func TestOneBatch(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg, ctx := at(t), t.Context()
		l := open(t, cfg)
		add(t, l, erasable("kept", key(2)))
		commits, release := countSteps(t, cfg, ledgertest.Stored), hold(t, l)
		refuse := errors.New("refused")
		gone, cancel := context.WithCancel(ctx)
		late, cancelLate := context.WithCancel(ctx)
		defer cancelLate()

		first := enqueue(ctx, l, appending(fact("first", key(1))))
		failed := enqueue(ctx, l, func(tx *Tx) error { tx.Append(fact("no", key(1))); tx.Append(erasure(0)); return refuse })
		panicked := enqueue(ctx, l, func(tx *Tx) error { tx.Append(fact("no", key(1))); panic("oops") })
		invalid := enqueue(ctx, l, appending(fact("no", key(1)), erasure(0), fact("\xff")))
		cancelled := enqueue(gone, l, func(*Tx) error { t.Error("a cancelled update ran"); return nil })
		cancelledLate := enqueue(late, l, func(tx *Tx) error { cancelLate(); tx.Append(fact("second", key(1))); return nil })
		var seen, kept []int64
		last := enqueue(ctx, l, func(tx *Tx) (err error) {
			seen, _ = collect(tx.Under(key(1)), -1)
			kept, err = collect(tx.Under(key(2)), -1)
			return err
		})
		cancel()
		wantErr(t, <-cancelled, context.Canceled)
		check(t, errors.Join(release(), <-first, <-cancelledLate, <-last))
		wantErr(t, <-failed, refuse)
		for want, result := range map[string]<-chan error{"oops": panicked, "UTF-8": invalid} {
			if err := <-result; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error about %s", err, want)
			}
		}
		check(t, l.Update(ctx, appending()))
		if got := fmt.Sprint(seen, kept, commits.Load()); got != "[1 2] [0] 1" {
			t.Errorf("seen, kept, commits = %s", got)
		}
		v := view(t, open(t, cfg))
		wantPositions(t, v.Under(key(1)), 1, 2)
		wantPositions(t, v.Under(key(2)), 0)
		wantWhole(t, l, "")
	})
}

func TestLeaderGivesUpAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		l := open(t, cfg)
		release := hold(t, open(t, cfg))
		ctx, cancel := context.WithCancel(t.Context())
		leader := enqueue(ctx, l, appending(fact("no")))
		follower := enqueue(t.Context(), l, appending(fact("yes")))
		cancel()
		wantErr(t, <-leader, context.Canceled)
		check(t, errors.Join(release(), <-follower))
		wantPositions(t, view(t, l).Scan(0, false), 0)
		_, err := l.View(ctx)
		wantErr(t, err, context.Canceled)
		_, err = l.Verify(ctx, "", nil)
		wantErr(t, err, context.Canceled)
	})
}

func TestCallbackEndsItsGoroutine(t *testing.T) {
	l := open(t, onSQLite(t))
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = l.Update(t.Context(), func(tx *Tx) error { tx.Append(fact("no")); runtime.Goexit(); return nil })
	}()
	<-done
	add(t, l, fact("yes"))
	wantPositions(t, view(t, l).Scan(0, false), 0)
}

func TestSingleUseAcrossHandles(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		handles := []*Ledger{open(t, cfg), open(t, cfg), open(t, cfg)}
		var g errgroup.Group
		var uses atomic.Int64
		for i := range 12 {
			g.Go(func() (err error) {
				for n := 0; n < 30 && err == nil; n++ {
					err = handles[i%3].Update(t.Context(), func(tx *Tx) error {
						used, err := collect(tx.Under(key(n)), 1)
						if err == nil && used == nil {
							tx.Append(&Record{Kind: Use, Keys: []Key{key(n)}})
							uses.Add(1)
						}
						return err
					})
				}
				return err
			})
		}
		if check(t, g.Wait()); uses.Load() != 30 {
			t.Errorf("30 approvals were used %d times", uses.Load())
		}
	})
}

func TestRefusedRecords(t *testing.T) {
	l := open(t, onSQLite(t))
	for name, r := range map[string]*Record{
		"no kind": {}, "unknown kind": {Kind: 200}, "erased": {Kind: Fact, Erased: true}, "unknown trust": {Kind: Fact, Trust: 99},
		"too big": fact(strings.Repeat("x", maxRecordSize)), "erases itself": erasure(0), "erases nothing real": erasure(-1),
	} {
		if l.Update(t.Context(), appending(r)) == nil {
			t.Errorf("%s: stored", name)
		}
	}
	wantPositions(t, view(t, l).Scan(0, false))
}

func TestErase(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		l, other := open(t, cfg), open(t, cfg)
		both := erasable("secret", key(1), key(2))
		both.Keys = []Key{key(2)}
		add(t, l, both, erasable("kept", key(1)))
		earlier := checkpoint(t, l)
		for range 3 { // from the database, then from each level of the cache
			wantPositions(t, view(t, other).Under(key(1)), 0, 1)
			wantPositions(t, view(t, l).Backward(key(1)), 1, 0)
		}
		stale := view(t, open(t, cfg))
		add(t, l, erasure(0, 0))
		add(t, l, erasure(0, 2)) // again, and the erasure itself
		for _, v := range []*View{view(t, l), view(t, other), stale, view(t, open(t, cfg))} {
			wantPositions(t, v.Under(key(1)), 1)
			wantPositions(t, v.Under(key(2)), 0)
			r, err := v.Get(0)
			if check(t, err); !r.Erased || r.Detail.Value != "" || len(r.ValueKeys) > 0 || r.Kind != Fact {
				t.Errorf("after erasure: %+v", r)
			}
		}
		wantWhole(t, l, earlier.Note)
	})
}

func inFiles(t *testing.T, dir, text string) (found bool) {
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path) // directories, and files that have just gone
		found = found || bytes.Contains(data, []byte(text))
		return nil
	}))
	return found
}

func TestScrub(t *testing.T) {
	test := func(t *testing.T, cfg Config, dir string, flush func()) {
		l := open(t, cfg)
		view(t, open(t, cfg)) // another process has it open
		var targets [3][]int64
		for i := range 600 {
			r := erasable(strings.Repeat(fmt.Sprintf("secret-%d ", i%3), 1+i*i%1009), key(i))
			add(t, l, r)
			targets[i%3] = append(targets[i%3], r.Pos)
		}
		stored := func(text string) bool {
			flush()
			return inFiles(t, dir, text)
		}
		for i, these := range targets {
			text := fmt.Sprint("secret-", i)
			if !stored(text) {
				t.Fatalf("%s is in no file to begin with", text)
			}
			add(t, l, erasure(these...))
			if check(t, l.Scrub(t.Context())); stored(text) {
				t.Errorf("%s is still in a file", text)
			}
		}
		wantWhole(t, l, "")
	}
	t.Run("sqlite", func(t *testing.T) {
		cfg := onSQLite(t)
		test(t, cfg, filepath.Dir(cfg.URL), func() {})
	})
	t.Run("postgres", func(t *testing.T) {
		server := ledgertest.StartPostgres(t)
		cfg := Config{URL: server.URL, Key: NewKey()}
		db := openTables(t, cfg)
		test(t, cfg, filepath.Join(server.Dir, "base"), func() { db.do(t, `ANALYZE log; CHECKPOINT`) })

		// A transaction from before an erasure would keep the text alive.
		old, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
		check(t, err)
		_, err = old.Exec(`SELECT 1`)
		check(t, err)
		l := open(t, cfg)
		add(t, l, erasure(0))
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		wantErr(t, l.Scrub(ctx), context.DeadlineExceeded)
		check(t, errors.Join(old.Rollback(), l.Scrub(t.Context())))
	})
}
