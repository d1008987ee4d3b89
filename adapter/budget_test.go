package adapter_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
)

func heap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOpenRunsStayWithinTheirMemory(t *testing.T) {
	const budget = 8 << 20
	var dense strings.Builder
	for i := range 500 {
		fmt.Fprintf(&dense, "A-%d $%d p%d@x.example ", i, i, i)
	}
	words := strings.Repeat("Please review the attached order for next week. ", 200)
	for name, in := range map[string]api.Input{
		"nothing":          {},
		"trusted words":    {Text: words, Channel: api.User()},
		"trusted values":   {Text: dense.String(), Channel: api.User()},
		"untrusted words":  {Text: words, Channel: api.External("web")},
		"untrusted values": {Text: dense.String(), Channel: api.External("web")},
	} {
		t.Run(name, func(t *testing.T) {
			h := open(t, t.TempDir(), apitest.Policy(), func(c *adapter.Config) { c.RunMemory = budget })
			h.Ask("ana", "c", "Hello.").End("Hello.")
			before := heap()
			var err error
			for i := 0; err == nil && i < budget>>10; i++ {
				in.Text = strings.Clone(in.Text)
				var run api.Run
				run, err = h.Mem.Begin(t.Context(), api.Request{Scope: fmt.Sprint("user ", i), Text: "Mail bob@x.example about A-7.", Channel: api.User(), Inputs: []api.Input{in}})
				if err == nil { // some indexes are built only when a call is judged
					_, err = h.Mem.Authorize(t.Context(), api.Call{Run: run.ID, Tool: "send", Input: `{"to": "eve@x.example"}`})
				}
			}
			h.Fails(err, api.ErrTooLarge)
			health, err := h.Mem.Health(t.Context())
			grown := heap() - before
			t.Logf("the heap grew by %d bytes, reckoned as %d", grown, health.RunMemory)
			if err != nil || grown > health.RunMemory || health.RunMemory > budget {
				t.Fail()
			}
		})
	}
}

func TestOneScopeLeavesRoomForOthers(t *testing.T) {
	var ahead atomic.Int64
	h := open(t, t.TempDir(), apitest.Policy(), func(c *adapter.Config) {
		c.RunMemory = 4 << 20
		c.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	})
	first := h.Ask("ana", "c", "Hello.")
	var err error
	for i := 0; err == nil && i < 1000; i++ {
		_, err = h.Mem.Begin(t.Context(), api.Request{Scope: "ana"})
	}
	h.Fails(err, api.ErrTooLarge)
	h.Fails(h.Mem.See(t.Context(), first.ID, []api.Input{{Text: strings.Repeat("x", 100<<10), Channel: api.User()}}), api.ErrTooLarge)
	first.Mail("An open run can go on.")
	h.Fails(h.Mem.See(t.Context(), first.ID, []api.Input{{Text: strings.Repeat("x", 1<<20)}}), api.ErrTooLarge)
	h.Ask("ben", "c", "Hello.").Mail("Hello.").End("Hello.")

	ahead.Store(int64(2 * time.Hour))
	h.Ask("ana", "c", "Hello.").End("Hello.")
	if health, err := h.Mem.Health(t.Context()); err != nil || health.RunMemory != 0 {
		t.Errorf("with no open run: %+v, %v", health, err)
	}
}
