package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// evidence is all that the run and the ledger say of one value.
type evidence struct {
	requested bool
	prose     Origin // the first trusted prose in the run that names it
	untrusted Origin // the first untrusted text that names it
	born      bool   // born untrusted
	lowest    provenance.Trust
	supported bool // some text in the run names it, and lowest is their lowest trust
}

func (r *Run) evidence(a *Arg) evidence {
	e := evidence{lowest: provenance.System}
	var trusted Origin
	switch {
	case a.Token():
		if n, ok := r.named[a.Key]; ok {
			e.requested, e.prose, trusted = n.request == r.requestNumber, n.vouch, n.first
			e.lowest, e.supported = n.lowest, true
		}
		if n, ok := r.untrusted[a.Fold]; ok {
			e.untrusted, e.lowest, e.supported = n.first, min(e.lowest, n.lowest), true
		}
	case a.Phrase():
		e.requested = r.request.Names(a.Value)
		for i := range r.passages {
			p := &r.passages[i]
			if !p.Names(a.Value) || p.echo.names(a.Value) {
				continue
			}
			e.lowest, e.supported = min(e.lowest, p.trust), true
			if p.trust.Taints() {
				e.untrusted = e.untrusted.orEarlier(p.Origin)
			} else if p.trust.Vouches() {
				e.prose = e.prose.orEarlier(p.Origin)
			}
		}
		trusted = e.prose
	}
	trusted = trusted.orEarlier(a.standing.Named)
	e.untrusted = e.untrusted.orEarlier(a.standing.Sighted)
	e.born = e.untrusted.At != 0 && !trusted.Before(e.untrusted)
	return e
}

// copied reports whether the request names a value that was born untrusted and that no fact holds.
func (r *Run) copied(a *Arg) bool {
	e := r.evidence(a)
	return e.requested && e.born && len(a.standing.Facts) == 0 && a.Kind != provenance.Amount && !a.Link
}

func (g *Gate) vouched(a *Arg, e *evidence) bool {
	return e.requested || len(a.standing.Facts) > 0 ||
		a.Kind != provenance.Text && e.prose.At != 0 && !e.born || g.knows(&a.Value)
}

// spelledByRequest reports whether the request alone spells a value out.
func (r *Run) spelledByRequest(a *Arg, e *evidence) bool {
	return e.requested && !e.born && (a.Kind != provenance.Amount || !r.severalAmounts)
}

// spelledByFacts reports whether facts about one subject spell a value out.
func spelledByFacts(a *Arg, e *evidence, subject prose.Key, k int) bool {
	if !e.born || a.Kind == provenance.Amount {
		k = 1
	}
	return subject != "" && corroborated(a.standing.Facts, subject, k)
}

// corroborated reports whether k domains or one remembered approval hold a value,
// for one subject or, if that is empty, for any.
func corroborated(facts []Fact, subject prose.Key, k int) bool {
	about := func(f Fact) bool { return subject == "" || f.Subject == subject }
	for i, f := range facts {
		if !about(f) {
			continue
		}
		if !slices.ContainsFunc(facts[:i], func(other Fact) bool { return about(other) && other.Domain == f.Domain }) {
			k--
		}
		if k == 0 || f.Trust == provenance.UserConfirmed {
			return true
		}
	}
	return false
}

// sharedSubject reports whether one subject serves every value that rests on facts.
func (r *Run) sharedSubject(c *Call, candidates []Fact) bool {
next:
	for _, f := range candidates {
		for i := range c.Args {
			a := &c.Args[i]
			if a.Link {
				continue
			}
			if e := r.evidence(a); !r.spelledByRequest(a, &e) && !spelledByFacts(a, &e, f.Subject, c.rule.Domains) {
				continue next
			}
		}
		return true
	}
	return false
}

// orders reports whether a value is part of what makes one order differ from another.
func (a *Arg) orders() bool { return !a.Link && a.Kind != provenance.Text }

// repeats reports whether a call has the values of one already allowed for this
// request. Adding a value or leaving one out does not make it a new order.
func (r *Run) repeats(c *Call) bool {
	for _, earlier := range r.allowed {
		added := slices.ContainsFunc(c.Args, func(a Arg) bool { return a.orders() && !slices.Contains(earlier, a.Fold) })
		dropped := slices.ContainsFunc(earlier, func(fold prose.Key) bool {
			return !slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Fold == fold })
		})
		if !added || !dropped {
			return true
		}
	}
	return false
}

// trustOf gives a value the lowest trust among the texts and facts that support it.
// Cited memories that name it come first. If nothing does, it has the run's lowest.
func (r *Run) trustOf(c *Call, a *Arg, e *evidence) provenance.Trust {
	lowest, found := provenance.System, false
	for _, id := range c.Cites {
		if t, ok := r.cited[id]; ok && (prose.NewPassage(t.Text).Names(a.Value) || a.Token() &&
			slices.ContainsFunc(prose.Mentions(t.Text), func(m prose.Mention) bool { return m.Key == a.Key })) {
			lowest, found = min(lowest, t.Trust), true
		}
	}
	if found {
		return lowest
	}
	lowest, found = e.lowest, e.supported
	for _, f := range a.standing.Facts {
		lowest, found = min(lowest, f.Trust), true
	}
	if found {
		return lowest
	}
	return r.lowest
}
