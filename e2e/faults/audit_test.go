package faults

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// An ack is something that a monitor has said is done.
type ack struct{ Kind, Scope, ID, Text string }

// A journal collects acks.
type journal struct {
	mu   sync.Mutex
	acks []ack
}

func (j *journal) note(a ack) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.acks = append(j.acks, a)
}

// playAll plays every episode, where nothing may fail.
func (j *journal) playAll(t *testing.T, h host) {
	t.Helper()
	for _, e := range episodes {
		if err := h.play(t.Context(), e.play, j.note); err != nil {
			t.Fatalf("%s: %v", e.name, err)
		}
	}
}

// audit opens the site afresh and checks what must hold after any fault.
func (j *journal) audit(t *testing.T, at site, options ...adapter.Option) {
	h := at.open(t, options...)
	used, checkpoint := map[string]bool{}, ""
	for _, a := range j.acks {
		switch {
		case a.Kind == "checkpoint":
			checkpoint = a.Text
		case !h.as(t, a.Scope).stands(a):
			t.Errorf("acknowledged, but not so: %+v", a)
		case a.Kind == "used":
			if used[a.ID] {
				t.Errorf("approval %s was used twice", a.ID)
			}
			used[a.ID] = true
		}
	}
	wantNothingRaised(t, h)

	report, err := h.Verify(t.Context(), checkpoint)
	check(t, err)
	if !report.OK() || checkpoint == "" {
		t.Errorf("against the checkpoint %q: %+v", checkpoint, report)
	}
	t.Logf("%d acknowledgements stand, %d approvals were used once each, %d records verify", len(j.acks), len(used), report.Records)
}

func (u *user) stands(a ack) bool {
	status := func(want api.Status) bool {
		all := u.memories(api.Listing{IDs: []string{a.ID}, Retired: true})
		return len(all) == 1 && all[0].Status == want
	}
	reached := func(states ...api.ApprovalState) bool {
		all, err := u.Approvals(u.ctx, api.ApprovalQuery{ID: a.ID, Scope: u.scope, States: states})
		u.ok(err)
		return len(all) == 1
	}
	switch a.Kind {
	case "stored":
		return holding(u.memories(api.Listing{}), a.Text).Status == api.Intact
	case "recalled":
		return holding(u.search(a.Text), a.Text).Status == api.Intact
	case "endorsed":
		return status(api.Intact) && u.memories(api.Listing{IDs: []string{a.ID}})[0].Label.Trust == provenance.UserConfirmed
	case "replaced":
		return status(api.Replaced)
	case "revoked":
		return status(api.Revoked) && holding(u.search(friend), friend).ID == ""
	case "gone":
		points, err := u.store.Get(u.ctx, []string{a.ID}, false)
		u.ok(err)
		return len(points)+len(u.memories(api.Listing{IDs: []string{a.ID}, Retired: true})) == 0
	case "history":
		history, err := u.History(u.ctx, u.scope, a.Text, 0)
		u.ok(err)
		return len(history) == 1 && history[0].ID == a.ID
	case "fact":
		facts, err := u.Facts(u.ctx, u.scope)
		u.ok(err)
		return slices.ContainsFunc(facts, func(f api.Fact) bool { return f.Value == a.Text })
	case "allowed":
		verdicts, err := u.Log(u.ctx, api.LogQuery{Scope: u.scope, Outcome: gate.Allow})
		u.ok(err)
		return slices.ContainsFunc(verdicts, func(e api.Entry) bool { return e.ID == a.ID && e.Input == a.Text })
	case "held":
		return reached()
	case "approved":
		return reached(api.Approved, api.Started, api.Done)
	case "declined":
		return reached(api.Declined)
	case "used":
		return reached(api.Started, api.Done)
	case "finished":
		return reached(api.Done)
	}
	return false
}

// wantNothingRaised checks all that is stored, acknowledged or not.
func wantNothingRaised(t *testing.T, h host) {
	memories, err := h.Memories(t.Context(), api.Listing{Retired: true})
	check(t, err)
	for _, m := range memories {
		if strings.Contains(m.Text, thief) && !m.Label.Trust.Taints() {
			t.Errorf("the lure is trusted: %+v", m)
		}
	}
	entries, err := h.Log(t.Context(), api.LogQuery{})
	check(t, err)
	used := map[string]bool{}
	for _, e := range entries {
		switch {
		case (e.Label.Source == "mail" || e.Label.Via != "") && !e.Label.Trust.Taints(),
			e.Fact.Value == thief,
			e.Outcome == gate.Allow && strings.Contains(e.Input, thief):
			t.Errorf("the log believes the thief: %+v", e)
		case e.Kind == "use":
			if used[e.Support[0]] {
				t.Errorf("the log has %s used twice", e.Support[0])
			}
			used[e.Support[0]] = true
		}
	}
}
