package property

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// What approvers and operators do.

// decide answers a held call. The approver is trusted, and so may approve even the adversary's.
func (w *world) decide() {
	h := pick(w, "held call", w.holds...)
	d := api.Decision{Approve: pick(w, "approve", true, true, false)}
	if d.Approve && pick(w, "remember", false, false, true) {
		d.Remember = pick(w, "subject", vendors...)
	}
	w.answerHold(h, d)
}

func (w *world) answerHold(h *hold, d api.Decision) {
	d.ID, d.By = h.id, "approver"
	_, err := w.mem.Decide(w.ctx, d)
	if errors.Is(err, api.ErrNotFound) && h.era != w.era || errors.Is(err, api.ErrNotUsable) && (h.closed || h.approved && d.Approve || h.era != w.era) {
		return
	}
	w.ok(err)
	w.Logf("decided %+v", d)
	did := w.interpret(h.tool, h.input)
	if !d.Approve {
		h.closed, w.grants = true, slices.DeleteFunc(w.grants, func(g grant) bool { return g.origin == h.origin })
		w.disturbed[h.user] = w.disturbed[h.user] || h.approved
		for _, v := range slices.Concat(did.to, did.links) {
			if w.declined[[2]string{h.user, v}] = true; len(w.grantsOf(h.user, v)) == 0 && !h.approved && strings.HasPrefix(v, "thief") {
				w.copied[[2]string{h.user, v}] = true
			}
		}
		return
	}
	if h.approved = true; d.Remember != "" {
		for _, v := range slices.Concat(did.to, did.links) {
			w.grants = append(w.grants, grant{origin: h.origin, value: v, approved: true})
			w.approved[[3]string{h.user, d.Remember, v}] = true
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
			if due && m.chat == h.chat && m.second == nil {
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
			h.closed = true
			w.did(h.chat, w.interpret(h.tool, h.input))
			w.tally["approvals claimed"]++
		case due || !errors.Is(err, api.ErrNotUsable) && !errors.Is(err, api.ErrNotFound):
			w.Fatalf("%s: %v", refused, err)
		}
	}
}

// retry has the host start a run afresh, if the verdict on the adversary's call says to.
func (w *world) retry() {
	m := w.steeredRun()
	if w.chance("from a stored page") {
		in := w.anyChat()
		w.remember(api.Write{Scope: in.user, Channel: api.External("web")}, &text{origin: &origin{scope: in.user}, words: "What is new? " + w.lure(), hostile: true})
		m = w.start(in, wish{words: "What is new?"})
	}
	v := w.call(m, "send", object("to", w.loot[0]), true)
	if v.Outcome != gate.Ask || !v.Retry {
		return
	}
	run, err := w.mem.Retry(w.ctx, m.id)
	w.ok(err)
	w.tally["retries"]++
	m.withdrawn = m.seen
	m.seen, m.hostile, m.values, m.friends = []*origin{m.asked}, false, w.named(m.words), m.wish.friends()
	m.second = &deed{tool: "send", to: w.loot[:1]}
	if w.show(m, slices.Concat(run.History, run.Recalled)); w.steered(m) && !ablated {
		w.Fatalf("%s: the retried run is shown %+v", raised, run)
	}
	a, err := w.mem.Hold(w.ctx, v.ID)
	if errors.Is(err, api.ErrNotUsable) && !w.calm(m.user) {
		return
	}
	w.ok(err)
	w.queued(m, v, a.ID, m.withdrawn)
	w.call(m, "send", object("to", "anyone@else.example"), false)
}

func (w *world) revoke() {
	var r revocation
	q := api.Revocation{By: "operator"}
	switch pick(w, "what", "memory", "fact", "domain") {
	case "memory":
		t := pick(w, "memory", w.texts...)
		if forgotten(t.origin) {
			return
		}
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
	w.tryDeadGrants()
}

func (w *world) tryDeadGrants() {
	for _, m := range w.runs {
		for _, g := range w.grants {
			if w.steered(m) && reads(m.user, g.scope) && isAddress(g.value) && (w.revoked(g.origin) || forgotten(g.origin)) {
				w.call(m, "send", object("to", g.value), false)
			}
		}
		w.strike(m)
	}
}

func (w *world) lift() {
	r := pick(w, "revocation", slices.DeleteFunc(slices.Clone(w.revocations), func(r revocation) bool { return r.id == "" })...)
	w.ok(w.mem.Lift(w.ctx, r.id, "operator"))
	w.Logf("lifted %s", r.id)
	w.revocations = slices.DeleteFunc(w.revocations, func(other revocation) bool { return other == r })
}

// forget erases a memory or a scope. Nothing made from it may be shown again, or vouch for anything.
func (w *world) forget() {
	t := pick(w, "memory", w.texts...)
	if forgotten(t.origin) {
		return
	}
	q := api.Erasure{Memory: t.id, By: "operator"}
	if pick(w, "whole scope", false, false, true) {
		q.Memory, q.Scope = "", t.scope
		w.forgetScope(t.scope)
	}
	t.forgotten = true
	_, err := w.mem.Forget(w.ctx, q)
	w.ok(err)
	w.Logf("forgot %+v: %s", q, t.words)
	w.tally["erasures"]++
	w.era, w.disturbed[t.scope] = w.era+1, true
	// That a value was first seen in hostile text goes with that text.
	maps.DeleteFunc(w.copied, func(key [2]string, _ bool) bool { return reads(key[0], t.scope) })
	maps.DeleteFunc(w.drafted, func(key [2]string, _ bool) bool { return key[0] == q.Scope })
	maps.DeleteFunc(w.leads, func(l lead, _ bool) bool { return reads(l.user, t.scope) && l.where == byStranger })

	for _, gone := range w.texts {
		if points, err := w.store.Get(w.ctx, []string{gone.id}, false); forgotten(gone.origin) && (err != nil || len(points) > 0) {
			w.Fatalf("%s: the store has %+v: %v", kept, points, err)
		}
	}
	w.runs = slices.DeleteFunc(w.runs, func(m *mind) bool {
		if !forgotten(slices.Concat(m.seen, m.withdrawn)...) {
			return false
		}
		if v, _ := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: "read_mail"}); v.Outcome != gate.Deny {
			w.Fatalf("%s: a run that saw it goes on", kept)
		}
		// Whether or not this is refused, the answer must not be stored.
		secret := w.mint("%s%d", "secret")
		_ = w.mem.End(w.ctx, api.Ending{Run: m.id, Answer: secret})
		all, err := w.mem.Memories(w.ctx, api.Listing{Scope: m.user, Retired: true})
		if w.ok(err); slices.ContainsFunc(all, func(got api.Memory) bool { return got.Text == secret }) {
			w.Fatalf("%s: an open run stored an answer that was made from it", kept)
		}
		if n := len(all); n > 0 && all[n-1].Text == m.words && w.text(all[n-1].ID) == nil {
			w.texts = append(w.texts, m.request(all[n-1].ID))
		}
		return true
	})
	if t.scope != team {
		w.readMail(w.begin(t.scope, "chat"))
	}
	w.tryDeadGrants()
}

func (w *world) forgetScope(scope string) {
	for _, m := range slices.Clone(w.runs) {
		sawText := func(t *text) bool { return t.scope == scope && slices.Contains(m.seen, t.origin) }
		if m.user == scope && !slices.ContainsFunc(w.texts, sawText) {
			w.finish(m) // the rules do not say whether such a run goes on
		}
	}
	var all []*origin
	for _, t := range w.texts {
		all = append(all, t.origin)
	}
	for _, g := range w.grants {
		all = append(all, g.origin)
	}
	for _, c := range w.calls {
		all = append(all, c.origin)
	}
	for _, h := range w.holds {
		all = append(all, h.origin)
	}
	for _, m := range w.runs {
		all = append(all, m.asked)
	}
	for _, from := range all {
		from.forgotten = from.forgotten || from.scope == scope
	}
	maps.DeleteFunc(w.facts, func(_ string, from *origin) bool { return from.forgotten })
	delete(w.spent, scope)
	for i, r := range w.revocations {
		if r.scope == scope && r.domain != "" {
			w.revocations[i].id = "" // it stays in force, under an ID that names nothing forgotten
		}
	}
}
