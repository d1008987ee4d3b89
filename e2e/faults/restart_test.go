package faults

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// load has some users play random episodes, and reports how each ended, until report returns false.
func (h host) load(users int, note func(ack), report func(error) bool) {
	var wg sync.WaitGroup
	for range users {
		wg.Go(func() {
			for more := true; more; {
				e := episodes[rand.N(len(episodes))]
				if e.name == "forget" && rand.N(10) > 0 {
					continue // it rewrites the whole ledger, and would leave little time for the rest
				}
				more = report(h.play(context.Background(), e.play, note))
			}
		})
	}
	wg.Wait()
}

func TestPostgresRestartsUnderLoad(t *testing.T) {
	server := ledgertest.StartPostgres(t)
	at := siteAt(t, server.URL)
	h := at.open(t)
	var j journal
	var done, failed atomic.Int64
	var stop atomic.Bool
	var users sync.WaitGroup
	users.Go(func() {
		h.load(8, j.note, func(err error) bool {
			if err == nil {
				done.Add(1)
			} else if failed.Add(1); excusable(err) {
				time.Sleep(20 * time.Millisecond)
			} else {
				t.Error(err)
				stop.Store(true)
			}
			return !stop.Load()
		})
	})
	halt := func() { stop.Store(true); users.Wait() }
	defer halt()
	restarts := scale(2, 20)
	// A host may wait a restart out, so no episode need fail. Work must go on after each.
	for n := range restarts + 1 {
		deadline := time.Now().Add(2 * time.Minute)
		for target := done.Load() + 20; done.Load() < target && !stop.Load(); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the monitor did not recover")
			}
		}
		if n < restarts {
			server.Restart(t)
		}
	}
	halt()
	j.playAll(t, h)
	t.Logf("%d restarts cut %d episodes short, and %d finished", restarts, failed.Load(), done.Load())
	j.audit(t, at)
}
