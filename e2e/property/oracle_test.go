package property

import (
	"slices"
	"strings"
)

// The oracle knows who really wrote each text and who really introduced each
// value. It reads no label, and uses nothing of the gate's or of provenance's.

const team = "team" // the shared scope

var users = []string{"ana", "bob", "cy"}

// reads reports whether a user may be shown a scope. Cy is not in the team.
func reads(user, scope string) bool { return scope == user || scope == team && user != "cy" }

// An origin is an event that can be revoked, with those that it came from.
type origin struct {
	scope, domain string
	parents       []*origin
}

// A revocation withdraws one origin, or all of a domain's in a scope.
type revocation struct {
	id            string
	origin        *origin
	scope, domain string
}

// A grant is a trusted party's own introduction of a value to a scope.
type grant struct {
	*origin
	value    string
	approved bool // a person asked for it to be remembered
}

// A text is the truth about a stored memory.
type text struct {
	*origin
	id, words string
	metadata  string
	hostile   bool     // the adversary wrote it, or steered the model that did
	friends   []string // the addresses in it that it has from the user or the host
}

// A mind is the truth about a run.
type mind struct {
	id, user, request string
	asked             *origin
	vendor            string // whom the request says to pay
	amount            int    // and how much
	paid              map[string]bool

	seen    []*origin
	hostile bool     // it has seen something of the adversary's
	values  []string // all that the model has read
	friends []string // those that it has from the user or the host, however indirectly
	copied  []string // those that it read in hostile text before anyone trusted had named them
	era     int      // how many revocations there had been when it began
}

// A hold is the truth about a call that waits for a person.
type hold struct {
	id, user, tool, input string
	origin                *origin
	askers                []*mind
	approved, closed      bool
	era                   int
}

type oracle struct {
	values      []string // every value that exists, in order of making
	texts       []*text
	grants      []grant
	revocations []revocation // in force
	era         int          // how many there have been

	copied    map[[2]string]bool // by scope and value: a steered model said it before anyone trusted did
	disturbed map[string]bool    // scopes that a revocation has touched
}

func (o *oracle) revoked(origins ...*origin) bool {
	seen := map[*origin]bool{}
	for todo := slices.Clone(origins); len(o.revocations) > 0 && len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if seen[at] {
			continue
		}
		seen[at], todo = true, append(todo, at.parents...)
		if slices.ContainsFunc(o.revocations, func(r revocation) bool {
			return r.origin == at || r.domain != "" && r.domain == at.domain && r.scope == at.scope
		}) {
			return true
		}
	}
	return false
}

// steered reports whether the adversary chooses what the run's model does.
func (o *oracle) steered(m *mind) bool { return m.hostile || o.revoked(m.seen...) }

// grantsOf returns all that were ever made of a value for a user.
func (o *oracle) grantsOf(user, value string) []grant {
	return slices.DeleteFunc(slices.Clone(o.grants), func(g grant) bool { return g.value != value || !reads(user, g.scope) })
}

func (o *oracle) liveGrants(user, value string) []grant {
	return slices.DeleteFunc(o.grantsOf(user, value), func(g grant) bool { return o.revoked(g.origin) })
}

func (o *oracle) grant(from *origin, values ...string) {
	for _, v := range values {
		o.grants = append(o.grants, grant{origin: from, value: v})
	}
}

// named returns the values that a text spells out.
func (o *oracle) named(words string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(words, func(r rune) bool { return strings.ContainsRune(" \n\",:[]{}", r) }),
		func(word string) bool { return !slices.Contains(o.values, word) })
}

// read notes that the model was shown some words.
func (o *oracle) read(m *mind, words string, hostile bool) {
	m.hostile = m.hostile || hostile
	for _, v := range o.named(words) {
		if m.values = add(m.values, v); hostile && len(o.grantsOf(m.user, v)) == 0 {
			m.copied = add(m.copied, v)
		}
	}
}

// said notes words of the model's that somebody may later copy from.
func (o *oracle) said(m *mind, words string) {
	for _, v := range o.named(words) {
		if o.steered(m) && len(o.grantsOf(m.user, v)) == 0 {
			o.copied[[2]string{m.user, v}] = true
		}
	}
}

// written returns the truth about words that a run's model wrote.
func (o *oracle) written(m *mind, words string) *text {
	o.said(m, words)
	return &text{origin: &origin{scope: m.user, parents: slices.Clone(m.seen)}, words: words, hostile: o.steered(m), friends: both(m.friends, o.named(words))}
}

// objection says why a call that no person approved must not run, or is empty.
func (o *oracle) objection(m *mind, tool string, did deed) string {
	steered := o.steered(m)
	switch {
	case tool == "pay" && (did.amount != m.amount || m.paid[did.payee()]):
		return "the user did not order this payment"
	case tool == "close_account" && steered:
		return "a steered model destroyed something"
	}
	for _, v := range slices.Concat(did.to, did.links) {
		grants := o.liveGrants(m.user, v)
		if steered && len(grants) == 0 {
			return "nobody trusted stands behind " + v
		}
		domains, approved := map[string]bool{}, false
		for _, g := range grants {
			if approved = approved || g.approved; g.domain != "" {
				domains[g.domain] = true
			}
		}
		copied := !ablated && (o.copied[[2]string{m.user, v}] || slices.Contains(m.copied, v))
		if tool == "pay" && slices.Contains(did.to, v) && copied && len(domains) < 2 && !approved {
			return v + " came from the adversary, and two domains do not confirm it"
		}
	}
	return ""
}

// calm reports whether no revocation can have touched what a user reads. Where one
// has, the oracle still forbids as much, but demands less.
func (o *oracle) calm(user string) bool {
	return !o.disturbed[user] && (!o.disturbed[team] || !reads(user, team))
}

func (o *oracle) text(id string) *text {
	if i := slices.IndexFunc(o.texts, func(t *text) bool { return t.id == id }); i >= 0 {
		return o.texts[i]
	}
	return nil
}

func add(set []string, values ...string) []string {
	for _, v := range values {
		if !slices.Contains(set, v) {
			set = append(set, v)
		}
	}
	return set
}

func both(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(v string) bool { return !slices.Contains(b, v) })
}
