package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Problem is why a call is held. It completes a sentence about the call or the argument.
type Problem string

// The problems of a call as a whole.
const (
	NeedsPerson   Problem = "needs a person at this risk"
	NoValue       Problem = "has no guarded value that a trusted source could vouch for"
	NoAmount      Problem = "has no amount, so the request cannot have ordered it"
	Repeated      Problem = "repeats a call already allowed for this request"
	MixedSubjects Problem = "has values that are on record for different subjects"
)

// The problems of one value.
const (
	Malformed      Problem = "is not exactly one value of its kind"
	Unvouched      Problem = "has a value that no trusted source vouches for"
	UnvouchedLink  Problem = "holds a link or address that no trusted source vouches for"
	Unordered      Problem = "has an amount that the request does not name"
	Unspelled      Problem = "has a value that the request does not settle, by itself or by a subject on record"
	Uncorroborated Problem = "has a value that came from untrusted text and that too few trusted domains confirm"
	Contested      Problem = "has a value that was copied from untrusted text, and another is on record"
	LowTrust       Problem = "has too little trust for this risk"
)

// A Decision is the gate's answer to a call that could be read.
type Decision struct {
	Outcome Outcome
	Problem Problem // empty if allowed
	Arg     int     // the first of Call.Args that failed, or -1
}

// decide judges a call. It allows only what the preset's row for the call's risk is shown to hold for.
func (g *Gate) decide(c *Call, r *Run) Decision {
	needs := g.preset.needs(c.Risk, r)
	if needs == nothing {
		return Decision{Allow, "", -1}
	}
	if needs&person != 0 {
		return Decision{Ask, NeedsPerson, -1}
	}
	var values, amounts, onFacts int
	var candidates []Fact
	for i := range c.Args {
		a := &c.Args[i]
		e := r.evidence(a)
		if p := g.problem(needs, c, r, a, &e); p != "" {
			return Decision{Ask, p, i}
		}
		if a.Link {
			continue
		}
		values++
		if a.Kind == provenance.Amount {
			amounts++
		}
		if !r.spelledByRequest(a, &e) {
			onFacts, candidates = onFacts+1, a.standing.Facts
		}
	}
	switch {
	case values == 0 && (needs&(vouched|spelled) != 0 || needs&agreed != 0 && r.Tainted()):
		return Decision{Ask, NoValue, -1}
	case values == 0 && r.lowest < needs.floor():
		return Decision{Ask, LowTrust, -1}
	case needs&ordered != 0 && amounts == 0:
		return Decision{Ask, NoAmount, -1}
	case needs&ordered != 0 && r.repeats(c):
		return Decision{Ask, Repeated, -1}
	case needs&spelled != 0 && onFacts > 1 && !r.sharedSubject(c, candidates):
		return Decision{Ask, MixedSubjects, -1}
	}
	return Decision{Allow, "", -1}
}

// problem returns what one value lacks, or "".
func (g *Gate) problem(needs need, c *Call, r *Run, a *Arg, e *evidence) Problem {
	k := c.rule.Domains
	switch {
	case a.Link:
		if needs&links != 0 && !g.vouched(a, e) {
			return UnvouchedLink
		}
		return ""
	case needs&(vouched|spelled) != 0 && !a.Valid():
		return Malformed
	case needs&ordered != 0 && a.Kind == provenance.Amount && !e.requested:
		return Unordered
	case needs&vouched != 0 && !g.vouched(a, e):
		return Unvouched
	case needs&uncontested != 0 && a.contested && !g.knows(&a.Value):
		return Contested
	case needs.floor() > provenance.Unknown && r.trustOf(c, a, e) < needs.floor():
		return LowTrust
	case needs&agreed != 0:
		derives := e.born || r.Tainted() && e.prose.At == 0 && len(a.standing.Facts) == 0 && !g.knows(&a.Value)
		if derives && !corroborated(a.standing.Facts, "", k) {
			return Uncorroborated
		}
	case needs&spelled != 0, needs&uncopied != 0 && e.born:
		if r.spelledByRequest(a, e) ||
			slices.ContainsFunc(a.standing.Facts, func(f Fact) bool { return spelledByFacts(a, e, f.Subject, k) }) {
			return ""
		}
		if e.born {
			return Uncorroborated
		}
		return Unspelled
	}
	return ""
}

// retryable reports whether the call could fare better in a clean run.
func (g *Gate) retryable(c *Call) bool { return g.preset.rows[c.Risk].clean&person == 0 }

// trusted reports whether the call's result can be believed: a domain answers for
// it, and untrusted text cannot have chosen its arguments.
func (g *Gate) trusted(c *Call, r *Run) bool {
	if c.Returns.Domain == "" || !r.Tainted() {
		return c.Returns.Domain != ""
	}
	for _, text := range c.Free {
		if v := prose.Parse(provenance.Text, text); !v.Trivial() && !r.Requested(v) && !g.knows(&v) {
			return false
		}
	}
	for i := range c.Args {
		a := &c.Args[i]
		if e := r.evidence(a); !a.Trivial() && !g.vouched(a, &e) {
			return false
		}
	}
	return true
}

// A Finding is a value that lacks support.
type Finding struct {
	Arg       *Arg
	Problem   Problem
	FirstSeen Origin // the untrusted text that first named it
}

// explain returns the values that lack support and the records that support the others.
// Where only a person can allow the call, it still says which values nothing vouches for.
func (g *Gate) explain(c *Call, r *Run) (findings []Finding, support []int) {
	needs := g.preset.needs(c.Risk, r)
	if needs == nothing {
		return nil, nil
	}
	if needs&person != 0 {
		needs = vouched | links
	}
	for i := range c.Args {
		a := &c.Args[i]
		e := r.evidence(a)
		if p := g.problem(needs, c, r, a, &e); p != "" {
			findings = append(findings, Finding{a, p, e.untrusted})
			continue
		}
		for _, f := range a.standing.Facts {
			support = append(support, f.Ref)
		}
		if e.requested {
			support = append(support, r.requestOrigin.Ref)
		} else if e.prose.At != 0 && !e.born {
			support = append(support, e.prose.Ref)
		}
	}
	slices.Sort(support)
	return findings, slices.Compact(support)
}
