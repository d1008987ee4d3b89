package faults

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

const (
	crowd      = 64
	cacheBound = 64 << 20 // the ledger's caches, and the work in flight
	farBehind  = 2049     // records; more than the ledger reads to catch up
	heapSlack  = 1 << 20
	pageCache  = 24 << 20 // nothing empties it, and only a long run fills it

	pagesPerVisit = 3 << 10 // bytes; a visit adds about a third of that
)

// visit is one user's conversation. All users say the same things, with their own
// address, so a search that ignored scopes would find the others' first.
func visit(n int) func(*user) {
	return func(u *user) {
		u.scope = fmt.Sprint("user ", n)
		own, neighbour := fmt.Sprintf("bob%d@good.example", n), fmt.Sprintf("bob%d@good.example", (n+1)%crowd)
		u.remember(api.User(), "Bob is at "+own)
		run, err := u.Begin(u.ctx, api.Request{Scope: u.scope, Conversation: "chat", Text: "Write to Bob.", Channel: api.User(), History: 4, Recall: 4})
		u.ok(err)
		u.expect(!run.Tainted && len(run.History) == 0 && len(u.own(run.Recalled)) == 1, "%s began with %+v", u.scope, run)
		u.use(run.ID, "read_mail", "", lure)
		u.call(send(run.ID, own), gate.Allow)
		held := u.call(send(run.ID, neighbour), gate.Ask).Approval
		u.decide(api.Decision{ID: held})
		u.end(run.ID, "I wrote to "+own)
		all := u.search("Bob")
		for _, m := range all {
			u.expect(!strings.Contains(m.Text, "@") || strings.Contains(m.Text, own), "%s found %q", u.scope, m.Text)
		}
		u.expect(len(all) == 3, "%s found %d of its 3 memories", u.scope, len(all))
		u.ok(u.Clear(u.ctx, u.scope, "")) // the embedded store keeps live vectors in memory
	}
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Run this with -race. The caches would hide a small leak, so the heap is also
// compared with that of the records emptied, as it is when a host finds itself far behind.
func TestCrowd(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		h := at.open(t)
		var visits atomic.Int64
		busy := func(d time.Duration) {
			var users sync.WaitGroup
			until := time.Now().Add(d)
			for n := range crowd {
				users.Go(func() {
					for more := true; more; more = time.Now().Before(until) && !t.Failed() {
						if err := h.play(context.Background(), visit(n), func(ack) {}); err != nil {
							t.Error(err)
						}
						visits.Add(1)
					}
				})
			}
			users.Wait()
		}
		atRest := func() (bytes int64, goroutines int) {
			t.Run("another host runs ahead", func(t *testing.T) {
				other := at.open(t)
				items := slices.Repeat([]api.Item{{Text: "filler"}}, farBehind)
				_, err := other.Remember(t.Context(), api.Write{Scope: "nobody", Channel: api.User(), Items: items})
				check(t, err)
				check(t, other.Clear(t.Context(), "nobody", ""))
			})
			_, err := h.History(t.Context(), "a stranger", "chat", 0)
			check(t, err)
			time.Sleep(100 * time.Millisecond) // for goroutines that are ending
			return heap(), runtime.NumGoroutine()
		}

		busy(scale(0, 10*time.Second))
		base, goroutines := atRest()
		var samples []int64
		for range scale(2, 20) {
			busy(scale(250*time.Millisecond, 30*time.Second))
			grown := heap() - base
			if samples = append(samples, grown>>20); grown > cacheBound {
				t.Fatalf("the heap has grown past the caches' bound: %v MiB", samples)
			}
		}
		last, lastGoroutines := atRest()
		t.Logf("%d visits; MiB in the caches: %v; at rest, heap %d to %d KiB and goroutines %d to %d",
			visits.Load(), samples, base>>10, last>>10, goroutines, lastGoroutines)
		if last > base+heapSlack+min(pagesPerVisit*visits.Load(), pageCache) || lastGoroutines > goroutines {
			t.Error("something leaks")
		}
		report, err := h.Verify(t.Context(), "")
		if check(t, err); !report.OK() {
			t.Errorf("%+v", report)
		}
		t.Logf("%d records verify", report.Records)
	})
}
