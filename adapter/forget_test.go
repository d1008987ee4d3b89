package adapter_test

import (
	"context"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
)

// putStray stores a point with no label, as a kill or a restored ledger leaves one.
func putStray(h apitest.Host, store adapter.Backend, p adapter.Point) {
	p.Text, p.Shelf = "PIN-4471", adapter.ShelfTrusted
	p.Vector, _ = lexical.New().EmbedQuery(h.Context(), p.Text)
	h.OK(store.Put(h.Context(), []adapter.Point{p}))
}

func TestForgettingTakesPointsThatHaveNoLabel(t *testing.T) {
	const old, older, oldest = "01800000-0000-7000-8000-000000000003", "01800000-0000-7000-8000-000000000002", "01800000-0000-7000-8000-000000000001"
	for _, lists := range []bool{true, false} {
		var store adapter.Backend
		h := open(t, t.TempDir(), apitest.Policy(), func(c *adapter.Config) {
			if store = c.Backend; !lists {
				c.Backend = struct{ adapter.Backend }{store}
			}
		})
		forget := func(e api.Erasure, left int64) {
			t.Helper()
			e.By = "ops"
			_, err := h.Mem.Forget(t.Context(), e)
			h.OK(err)
			if n, err := store.Count(t.Context(), nil); n != left || err != nil {
				t.Fatalf("%+v leaves %d points, want %d: %v", e, n, left, err)
			}
		}
		putStray(h, store, adapter.Point{ID: old, Scope: "ana", Message: true})
		putStray(h, store, adapter.Point{ID: older, Scope: "ana"})
		putStray(h, store, adapter.Point{ID: oldest, Scope: "ben", Message: true})
		forget(api.Erasure{Memory: h.Store("ana", api.User(), "PIN-4471")[0]}, 2)
		forget(api.Erasure{Scope: "ana"}, 1)
		forget(api.Erasure{Scope: "ben"}, 0)
	}
}

func TestAWriteOutlivesTheForgettingOfItsScope(t *testing.T) {
	h, hooked := openHooked(t, t.TempDir())
	hooked.put = func(store func() error) error {
		h.OK(store())
		_, err := h.Mem.Forget(t.Context(), api.Erasure{Scope: "ana", By: "ops"})
		return err
	}
	h.Store("ana", api.User(), "Hello.")
	h.Verified()
}

// A deletingBackend calls a function after each Delete.
type deletingBackend struct {
	adapter.Backend
	after func()
}

func (b deletingBackend) Delete(ctx context.Context, ids []string) error {
	defer b.after()
	return b.Backend.Delete(ctx, ids)
}

func TestForgettingTaintsNoRunMeanwhile(t *testing.T) {
	var h apitest.Host
	var meanwhile []api.Run
	h = open(t, t.TempDir(), apitest.Policy(), func(c *adapter.Config) {
		c.Backend = deletingBackend{c.Backend, func() { meanwhile = append(meanwhile, h.Ask("ana", "c", "Hello.").Run) }}
	})
	h.Ask("ana", "c", "A secret.").End("")
	_, err := h.Mem.Forget(t.Context(), api.Erasure{Memory: h.Ask("ana", "c", "").History[0].ID, By: "ops"})
	if err != nil || len(meanwhile) == 0 || meanwhile[0].Tainted {
		t.Errorf("%+v, %v", meanwhile, err)
	}
}
