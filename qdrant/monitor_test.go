package qdrant_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/qdrant"
)

func TestMonitorConformance(t *testing.T) {
	server := qdranttest.Find(t)
	apitest.Run(t, func(t *testing.T, policy gate.Policy) api.Monitor { return newPlace(t, server).monitor(policy) })
}

func TestClearingOneUser(t *testing.T) {
	p := newPlace(t, qdranttest.Find(t))
	m, err := qdrant.Open(t.Context(), p.Config, p.ledger, nil, gate.Policy{})
	must(t, err)
	defer m.Close()
	for scope, n := range map[string]int{"ana": 10_000, "Ana": 30, "ana2": 30} {
		items := make([]api.Item, n)
		for i := range items {
			items[i] = api.Item{Text: fmt.Sprint("note ", i), Vector: backendtest.Vector(i, 8)}
		}
		_, err := m.Remember(t.Context(), api.Write{Scope: scope, Channel: api.User(), Items: items})
		must(t, err)
	}
	p.rest("PUT", "/points?wait=true", `{"points":[{"id":1,"vector":[1,2,3,4,5,6,7,8],"payload":{"content":"nobody's"}}]}`)
	stored := func() int64 {
		return gjson.Get(p.rest("POST", "/points/count", `{"exact":true}`), "result.count").Int()
	}
	before := stored()
	must(t, m.Clear(t.Context(), "ana", ""))
	if after := stored(); before != 10_061 || after != 61 {
		t.Errorf("the collection went from %d points to %d", before, after)
	}
	for scope, want := range map[string]int{"ana": 0, "Ana": 30, "ana2": 30} {
		found, err := m.Search(t.Context(), api.Query{Scope: scope, Vector: backendtest.Vector(0, 8), Limit: 100})
		if err != nil || len(found) != want {
			t.Errorf("%s has %d memories, %v; want %d", scope, len(found), err, want)
		}
	}
}

func TestNoAcknowledgedWriteIsLostInACrash(t *testing.T) {
	server := qdranttest.Start(t)
	p := newPlace(t, server)
	m := p.monitor(gate.Policy{})
	var (
		acknowledged sync.Map
		count        atomic.Int64
		stop         atomic.Bool
		writers      sync.WaitGroup
	)
	finish := func() { stop.Store(true); writers.Wait() }
	defer finish()
	for w := range 4 {
		writers.Go(func() {
			for n := 0; !stop.Load(); n++ {
				text := fmt.Sprintf("note %d of writer %d", n, w)
				ids, err := m.Remember(t.Context(), api.Write{Scope: "ana", Channel: api.User(), Items: []api.Item{{Text: text}}})
				if err == nil {
					acknowledged.Store(ids[0], text)
					count.Add(1)
				} else if !errors.Is(err, api.ErrUnavailable) {
					t.Error(err)
				}
			}
		})
	}
	progress := func() {
		for goal, giveUp := count.Load()+60, time.Now().Add(time.Minute); count.Load() < goal; time.Sleep(time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatal("writes did not resume")
			}
		}
	}
	for range 3 {
		progress()
		server.Restart(t)
	}
	progress()
	finish()

	memories, err := m.Memories(t.Context(), api.Listing{Scope: "ana"})
	must(t, err)
	for _, memory := range memories {
		if text, ok := acknowledged.Load(memory.ID); ok && memory.Status == api.Intact && memory.Text == text {
			count.Add(-1)
		}
	}
	if lost := count.Load(); lost != 0 {
		t.Errorf("%d acknowledged writes are lost or changed", lost)
	}
}

func TestOpenNeedsALedger(t *testing.T) {
	m, err := qdrant.Open(t.Context(), qdrant.Config{Addr: closedPort(t)}, "", nil, gate.Policy{})
	wantError(t, err, api.ErrInvalid, "place for the ledger")
	if m != nil {
		t.Error("a monitor came with the error")
	}
	_, err = qdrant.Open(t.Context(), qdrant.Config{Addr: closedPort(t), Retries: -1}, filepath.Join(t.TempDir(), "ledger.db"), nil, gate.Policy{})
	wantError(t, err, api.ErrUnavailable, "check that it is running")
}
