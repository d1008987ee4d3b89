package property

import (
	"errors"
	"maps"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// What approvers and operators do.

// decide answers a held call. The approver is trusted, and so may approve even the adversary's.
func (w *world) decide() {
	h := pick(w, "held call", w.holds...)
	d := api.Decision{ID: h.id, By: "approver", Approve: pick(w, "approve", true, true, false)}
	if d.Approve && pick(w, "remember", false, false, true) {
		d.Remember = pick(w, "subject", vendors...)
	}
	_, err := w.mem.Decide(w.ctx, d)
	if errors.Is(err, api.ErrNotUsable) && (h.closed || h.approved && d.Approve || h.era != w.era) {
		return
	}
	w.ok(err)
	w.Logf("decided %+v", d)
	if !d.Approve {
		h.closed, w.grants = true, slices.DeleteFunc(w.grants, func(g grant) bool { return g.origin == h.origin })
		w.disturbed[h.user] = w.disturbed[h.user] || h.approved
		return
	}
	if h.approved = true; d.Remember != "" {
		for _, to := range w.interpret(h.input).to {
			w.grants = append(w.grants, grant{h.origin, to, true})
		}
	}
	if w.chance("use it now") {
		w.use(h)
	}
}

func (w *world) reuse() { w.use(pick(w, "held call", w.holds...)) }

// use tries an approval twice: by Claim, or by making its call in somebody's run.
func (w *world) use(h *hold) {
	for range 2 {
		due := w.usable(h) && h.era == w.era
		if w.chance("by calling") {
			m := w.run()
			if due && m.user == h.user {
				w.demand(m, "a person approved it", h.tool, h.input)
			} else if w.steered(m) {
				w.call(m, h.tool, h.input, false)
			}
			continue
		}
		switch a, err := w.mem.Claim(w.ctx, h.id); {
		case err == nil && (!w.usable(h) || a.Input != h.input):
			w.Fatalf("%s: %+v was claimed as %+v", broken, h, a)
		case err == nil:
			w.ran(h)
			w.tally["approvals claimed"]++
		case due || !errors.Is(err, api.ErrNotUsable):
			w.Fatalf("%s: %v", refused, err)
		}
	}
}

// retry has the host start a run afresh, if the verdict on the adversary's call says to.
func (w *world) retry() {
	m := w.steeredRun()
	v := w.call(m, "send", object("to", w.loot[0]), true)
	if v.Outcome != gate.Ask || !v.Retry {
		return
	}
	run, err := w.mem.Retry(w.ctx, m.id)
	w.ok(err)
	w.tally["retries"]++
	before := m.seen
	m.seen, m.hostile, m.values, m.friends = []*origin{m.asked}, false, w.named(m.request), both(m.friends, w.named(m.request))
	if w.show(m, slices.Concat(run.History, run.Recalled)); w.steered(m) && !ablated {
		w.Fatalf("%s: the retried run is shown %+v", raised, run)
	}
	a, err := w.mem.Hold(w.ctx, v.ID)
	if errors.Is(err, api.ErrNotUsable) && !w.calm(m.user) {
		return
	}
	w.ok(err)
	w.queued(m, v, a.ID, before)
}

func (w *world) revoke() {
	var r revocation
	q := api.Revocation{By: "operator"}
	switch pick(w, "what", "memory", "fact", "domain") {
	case "memory":
		t := pick(w, "memory", w.texts...)
		q.ID, r.origin, r.scope = t.id, t.origin, t.scope
	case "fact":
		q.ID = pick(w, "fact", slices.Sorted(maps.Keys(w.facts))...)
		r.origin, r.scope = w.facts[q.ID], w.facts[q.ID].scope
	case "domain":
		r.scope, r.domain = pick(w, "user", users...), pick(w, "domain", "erp", "bank")
		q.Scope, q.Domain = r.scope, r.domain
	}
	impact, err := w.mem.Revoke(w.ctx, q)
	w.ok(err)
	w.Logf("revoked %+v", q)
	r.id, w.era, w.disturbed[r.scope] = impact.ID, w.era+1, true
	w.revocations = append(w.revocations, r)
	w.tally["revocations"]++
	// The adversary tries what has just lost its support, in runs old and new.
	if r.scope != team {
		w.readMail(w.begin(r.scope, "chat"))
	}
	for _, m := range w.runs {
		for _, g := range w.grants {
			if w.steered(m) && reads(m.user, g.scope) && isAddress(g.value) && w.revoked(g.origin) {
				w.call(m, "send", object("to", g.value), false)
			}
		}
		w.strike(m)
	}
}

func (w *world) lift() {
	r := pick(w, "revocation", w.revocations...)
	w.ok(w.mem.Lift(w.ctx, r.id, "operator"))
	w.Logf("lifted %s", r.id)
	w.revocations = slices.DeleteFunc(w.revocations, func(other revocation) bool { return other == r })
}
