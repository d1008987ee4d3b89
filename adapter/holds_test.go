package adapter_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// A holdSite is a store with many held calls, of which one is ana's, and a second monitor that lists them.
type holdSite struct {
	writer, lister apitest.Host
	ledger         string
	ahead          time.Duration // of the lister's clock
}

func newHoldSite(t *testing.T, others int) *holdSite {
	dir := t.TempDir()
	s := &holdSite{ledger: filepath.Join(dir, embedded.LedgerFile)}
	host := func(options ...adapter.Option) apitest.Host {
		m, err := embedded.Open(t.Context(), dir, lexical.New(), apitest.Policy(), options...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { m.Close() })
		return apitest.Host{T: t, Mem: m}
	}
	s.writer = host()
	s.lister = host(func(c *adapter.Config) { c.Now = func() time.Time { return time.Now().Add(s.ahead) } })
	s.writer.HoldAcme("ana")
	s.hold(others)
	return s
}

func (s *holdSite) hold(n int) {
	var hosts sync.WaitGroup
	for host := range 20 {
		hosts.Go(func() {
			for i := host; i < n; i += 20 {
				run, err := s.writer.Mem.Begin(s.writer.Context(), api.Request{Scope: fmt.Sprint("u", i)})
				if err == nil {
					_, err = s.writer.Mem.Authorize(s.writer.Context(), api.Call{Run: run.ID, Tool: "pay", Input: fmt.Sprintf(`{"to": "X-%d", "amount": %d}`, i, n)})
				}
				if err != nil {
					s.writer.Error(err)
				}
			}
		})
	}
	hosts.Wait()
}

func (s *holdSite) wantPending(want int) {
	s.lister.Helper()
	if got := len(s.lister.Listed(api.ApprovalQuery{States: []api.ApprovalState{api.Pending}})); got != want {
		s.lister.Fatalf("%d calls are pending, want %d", got, want)
	}
}

func TestListingGrowsWithTheAnswer(t *testing.T) {
	cost := func(others int) (reads int64, allocations float64) {
		s := newHoldSite(t, others)
		list := func() {
			for _, q := range []api.ApprovalQuery{{Scope: "ana"}, {Limit: 1}} {
				if q.States = []api.ApprovalState{api.Pending}; len(s.lister.Listed(q)) != 1 {
					t.Fatalf("%+v lists %v", q, s.lister.Listed(q))
				}
			}
		}
		list()
		var n atomic.Int64
		ledgertest.Inject(t, s.ledger, func(ledgertest.Step) error { n.Add(1); return nil })
		allocations = testing.AllocsPerRun(1, list)
		return n.Load(), allocations
	}
	reads, allocations := cost(60)
	if r, a := cost(600); r != reads || reads == 0 || a > 2*allocations {
		t.Errorf("%d reads and %.0f allocations among 60 holds, and %d and %.0f among 600", reads, allocations, r, a)
	}
}

func TestFirstListingOfOneUserReadsNoOthers(t *testing.T) {
	s := newHoldSite(t, 3000)
	var reads atomic.Int64
	ledgertest.Inject(t, s.ledger, func(ledgertest.Step) error { reads.Add(1); return nil })
	if got := s.lister.Listed(api.ApprovalQuery{Scope: "ana"}); len(got) != 1 {
		t.Fatalf("listed %v", got)
	}
	one := reads.Swap(0)
	if s.lister.Listed(api.ApprovalQuery{Limit: 1}); 2*one > reads.Load() {
		t.Errorf("%d reads for one user, and then %d for all", one, reads.Load())
	}
}

func TestListingFollowsAnotherProcess(t *testing.T) {
	s := newHoldSite(t, 0)
	s.wantPending(1)
	s.hold(600) // so many that the holds are read afresh
	s.writer.Approve(s.writer.Listed(api.ApprovalQuery{Scope: "ana"})[0], "")
	for skip := range 12 { // a reading that fails is taken up again
		ledgertest.FailOnce(t, s.ledger, ledgertest.Read, skip)
		_, _ = s.lister.Mem.CountApprovals(t.Context(), api.ApprovalQuery{})
	}
	ledgertest.Inject(t, s.ledger, func(ledgertest.Step) error { return nil })
	s.wantPending(600)
	s.hold(3)
	s.wantPending(603)
	s.ahead = 8 * 24 * time.Hour
	s.wantPending(0)
	if got := len(s.lister.Listed(api.ApprovalQuery{States: []api.ApprovalState{api.Expired}})); got != 604 {
		t.Errorf("%d calls have expired, want 604", got)
	}
}

// What expired for a user by a clock that ran ahead stays expired, in lists as in decisions.
func TestListingAfterAClockRanAhead(t *testing.T) {
	s := newHoldSite(t, 2)
	s.wantPending(3)
	s.ahead = 30 * 24 * time.Hour
	s.lister.Store("ana", api.User(), "Hello.")
	s.ahead = 0
	s.writer.Store("ben", api.User(), "Hello.")
	s.wantPending(2)
}

func TestFindFollowsRenewals(t *testing.T) {
	const day = 24 * time.Hour
	s := newHoldSite(t, 0)
	h := s.lister
	for _, s.ahead = range []time.Duration{0, 20 * day} {
		h.Ask("ben", "", "Who is Acme?").Use("vendor", `{"name": "Acme"}`, `{"name": "Acme", "account": "ACME-7"}`).End("")
	}
	for _, c := range []struct {
		ahead time.Duration
		live  int
	}{{40 * day, 1}, {60 * day, 0}} {
		s.ahead = c.ahead
		found, err := h.Mem.Find(t.Context(), api.Selection{Kinds: []string{"fact"}, Current: true})
		if h.OK(err); len(found) != c.live || c.live > 0 && time.Until(found[0].Fact.Expires) < 49*day {
			t.Errorf("after %v: %+v", c.ahead, found)
		}
	}
}
