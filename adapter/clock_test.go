package adapter_test

import (
	"slices"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

func TestAClockThatWasAheadLeavesOtherScopesAlone(t *testing.T) {
	for _, ahead := range []time.Duration{10 * time.Minute, 40 * day, 365 * day} {
		h, set := openAhead(t)
		h.Ask("ana", "a", "Check Acme.").Use("vendor", `{"name": "Acme"}`, acmeOnFile).End("")
		held := h.Ask("ana", "b", "Hello.").Expect(gate.Ask, "grant", "the key").Approval
		set(ahead)
		h.Store("ben", api.User(), "Hello.")
		set(0)

		for _, scope := range []string{"ana", "ben"} {
			if at := h.Memory(h.Store(scope, api.User(), "Hello again.")[0]).Label.Time; time.Until(at) > time.Second {
				t.Errorf("after a clock %v ahead, a memory of %s is dated %v", ahead, scope, at)
			}
		}
		facts, err := h.Mem.Facts(t.Context(), "ana")
		if state := h.State(held); err != nil || len(facts) != 1 || state != api.Pending {
			t.Errorf("after a clock %v ahead: %d facts, a %s call, %v", ahead, len(facts), state, err)
		}
		h.Verified()
	}
}

func TestRevokingTheLastHourReachesMisdatedRecords(t *testing.T) {
	for _, off := range []time.Duration{3 * time.Minute, 365 * day, -365 * day} {
		h, set := openAhead(t)
		set(-2 * day)
		h.Store("ana", api.External("web"), "An old page.")
		set(off)
		misdated := h.Store("ana", api.External("web"), "A page.")
		set(0)
		want := append(misdated, h.Store("ana", api.External("web"), "A later page.")...)
		now := time.Now()
		got := h.Revoke(api.Revocation{Source: "web", Since: now.Add(-time.Hour), Until: now.Add(time.Second)}).Memories
		if !slices.Equal(got, want) {
			t.Errorf("with a clock off by %v, the revocation reaches %v, want %v", off, got, want)
		}
		if got := h.Revoke(api.Revocation{Source: "web", Since: now.Add(-9 * day), Until: now.Add(-8 * day), DryRun: true}).Memories; len(got) > 0 {
			t.Errorf("with a clock off by %v, a range before the first record reaches %v", off, got)
		}
	}
}
