package faults

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// The content store's steps, beside the ledger's.
const (
	storeRead   ledgertest.Step = "store read"
	storeLost   ledgertest.Step = "store write"
	storeStored ledgertest.Step = "store written"
)

// A flaky store asks at each step whether to fail.
type flaky struct {
	adapter.Backend
	at func(ledgertest.Step) error
}

func failing(at func(ledgertest.Step) error) adapter.Option {
	return func(c *adapter.Config) { c.Backend = flaky{c.Backend, at} }
}

func (f flaky) write(do func() error) error {
	if err := f.at(storeLost); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return f.at(storeStored)
}

func (f flaky) Put(ctx context.Context, points []adapter.Point) error {
	return f.write(func() error { return f.Backend.Put(ctx, points) })
}

func (f flaky) Shelve(ctx context.Context, ids []string, scope string, shelf adapter.Shelf) error {
	return f.write(func() error { return f.Backend.Shelve(ctx, ids, scope, shelf) })
}

func (f flaky) Delete(ctx context.Context, ids []string) error {
	return f.write(func() error { return f.Backend.Delete(ctx, ids) })
}

func (f flaky) Prepare(ctx context.Context, dimensions int) error {
	return f.write(func() error { return f.Backend.Prepare(ctx, dimensions) })
}

func (f flaky) Get(ctx context.Context, ids []string, withVectors bool) ([]adapter.Point, error) {
	points, err := f.Backend.Get(ctx, ids, withVectors)
	if err != nil {
		return nil, err
	}
	return points, f.at(storeRead)
}

// A fault strikes at the nth time that one of its steps is reached.
type fault struct {
	name   string
	steps  []ledgertest.Step
	cancel bool // the caller's ctx ends, and the step itself works
	lasts  bool // every later step fails too
}

func faults() []fault {
	writes := []ledgertest.Step{ledgertest.Lost, ledgertest.Stored, storeLost, storeStored}
	all := []fault{
		{name: "ledger write lost", steps: writes[0:1]},
		{name: "ledger write stored despite the error", steps: writes[1:2]},
		{name: "store write lost", steps: writes[2:3]},
		{name: "store write stored despite the error", steps: writes[3:4]},
	}
	reads := []ledgertest.Step{ledgertest.Begin, ledgertest.Read, storeRead}
	all = append(all, scale(nil, []fault{{name: "read or lock fails", steps: reads}, {name: "outage from a write on", steps: writes, lasts: true}})...)
	// These come last. A cancelled turn leaves work for the background, which could take a fault that was meant for an episode.
	all = append(all, fault{name: "cancelled at a write", steps: writes, cancel: true})
	return append(all, scale(nil, []fault{{name: "cancelled at a read or lock", steps: reads, cancel: true}})...)
}

// Each episode is played once for each step that it reaches, with a fault at that step.
func TestEveryStepFails(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		calm := func(ledgertest.Step) error { return nil }
		strike := calm
		// What a cancelled turn left unembedded is written in the background, through the same seam.
		var mu sync.Mutex
		seam := func(s ledgertest.Step) error {
			mu.Lock()
			defer mu.Unlock()
			return strike(s)
		}
		arm := func(f func(ledgertest.Step) error) {
			mu.Lock()
			defer mu.Unlock()
			strike = f
		}
		ledgertest.Inject(t, at.Ledger.URL, seam)
		h := at.open(t, failing(seam))
		var j journal
		for _, f := range faults() {
			struck := 0
			for _, e := range episodes {
				for n := 1; ; n++ {
					ctx, cancel := context.WithCancel(t.Context())
					reached := 0
					arm(func(s ledgertest.Step) error {
						if f.lasts && reached >= n {
							return ledgertest.ErrFault
						}
						if !slices.Contains(f.steps, s) {
							return nil
						}
						if reached++; reached == n && f.cancel {
							cancel()
						} else if reached == n {
							return ledgertest.ErrFault
						}
						return nil
					})
					err := h.play(ctx, e.play, j.note)
					arm(calm)
					cancel()
					hit := reached >= n
					if err == nil && hit && !f.cancel || err != nil && (!hit || !excusable(err)) {
						t.Errorf("%s, %s at step %d of %d: %v", e.name, f.name, n, reached, err)
					}
					if !hit {
						break
					}
					struck++
				}
			}
			if t.Logf("%s: %d faults", f.name, struck); struck == 0 {
				t.Errorf("%s never struck", f.name)
			}
			if report, err := h.Verify(t.Context(), ""); err != nil || !report.OK() {
				t.Errorf("after %s: %+v, %v", f.name, report, err)
			}
		}
		check(t, h.Close())
		j.audit(t, at)
	})
}

// A first Open that fails at any write leaves stores that the next one can use.
func TestOpenFails(t *testing.T) {
	for _, f := range faults()[:4] {
		t.Run(f.name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, at site) {
				seam := func(s ledgertest.Step) error {
					if s == f.steps[0] {
						return fmt.Errorf("%s: %w", s, ledgertest.ErrFault)
					}
					return nil
				}
				stop := ledgertest.Inject(t, at.Ledger.URL, seam)
				if _, err := at.connect(t.Context(), failing(seam)); !excusable(err) {
					t.Fatalf("Open: %v", err)
				}
				stop()
				u := at.open(t).as(t, "ana")
				id := u.remember(api.User(), "Hello.")
				u.expect(holding(u.search("Hello"), "Hello").ID == id, "the memory is not recalled")
			})
		})
	}
}
