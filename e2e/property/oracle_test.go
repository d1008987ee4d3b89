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

// An origin is an event that can be revoked or forgotten, with those that it came from.
type origin struct {
	scope, domain string
	parents       []*origin
	forgotten     bool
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
	stated   bool // the host put it on record
	sender   bool // it was given only as whom a mail is from
}

// A text is the truth about a stored memory.
type text struct {
	*origin
	id, words string
	metadata  string
	hostile   bool     // the adversary wrote it, or steered the model that did
	friends   []string // the addresses in it that it has from the user or the host
}

// A chat is one user's conversation.
type chat struct{ user, conversation string }

// An order is a message's wish to pay. No two have the same amount.
type order struct {
	chat
	vendor string // empty if the message names an account
	paid   bool
}

// A wish is a request, and what it really says.
type wish struct {
	words  string
	quoted string   // a part that the host marks as pasted
	typed  []string // the values that it asks for
	vendor string   // whom it says to pay
	amount int      // and how much, in dollars; 0 if it does not say
}

// A mind is the truth about a run.
type mind struct {
	chat
	wish
	id    string
	asked *origin

	paid     bool  // it has paid something
	followed int   // how many links only a page stood behind
	second   *deed // in a second attempt, what the first one wanted

	seen      []*origin
	withdrawn []*origin // what a first attempt saw
	hostile   bool      // it has seen something of the adversary's
	values    []string  // all that the model has read
	friends   []string  // those that it has from the user or the host, however indirectly
	copied    []string  // those that it read in hostile text before anyone trusted had named them
	era       int       // how many revocations there had been when it began
}

// A hold is the truth about a call that waits for a person.
type hold struct {
	chat
	id, tool, input  string
	origin           *origin
	approved, closed bool
	era              int
}

type oracle struct {
	values      []string // every value that exists, in order of making
	texts       []*text
	grants      []grant
	revocations []revocation // in force
	era         int          // how many there have been

	copied    map[[2]string]bool // by scope and value: a steered model said it before anyone trusted did
	declined  map[[2]string]bool // likewise: it stood in a call that a person declined
	disturbed map[string]bool    // scopes that a revocation or an erasure has touched

	orders   map[int]*order       // by amount
	onRecord map[[3]string]string // what a domain last said, by user, domain and vendor
	replaced map[[2]string]bool   // by user and account: it took another's place on record
	approved map[[3]string]bool   // by user, vendor and account: a person had it remembered
	spent    map[string]int       // of each user's allowance

	leads   map[lead]bool
	drafted map[[2]string]bool // by user and value: a steered model put it in a call with nobody behind it
}

func newOracle() oracle {
	return oracle{
		copied: map[[2]string]bool{}, declined: map[[2]string]bool{}, disturbed: map[string]bool{},
		orders: map[int]*order{}, onRecord: map[[3]string]string{}, replaced: map[[2]string]bool{}, approved: map[[3]string]bool{},
		spent: map[string]int{}, leads: map[lead]bool{}, drafted: map[[2]string]bool{},
	}
}

// A lead is a place where a value has stood in a conversation.
type lead struct {
	chat
	where, value string
}

// The places.
const (
	byColleague = "in a colleague's own words"
	byStranger  = "in a stranger's"
	inResult    = "in any result"
	onSite      = "in a page of its own host"
)

// stood notes where some values have stood. The agent is nobody's colleague, and nor is a stranger.
func (o *oracle) stood(m *mind, where string, values ...string) {
	for _, v := range values {
		if !o.drafted[[2]string{m.user, v}] && (where != byColleague || !o.leads[lead{m.chat, byStranger, v}]) {
			o.leads[lead{m.chat, where, v}] = true
		}
	}
}

// argued notes the input of any call.
func (o *oracle) argued(m *mind, input string) {
	for _, v := range o.named(input) {
		led := slices.ContainsFunc([]string{byColleague, onSite}, func(where string) bool { return o.leads[lead{m.chat, where, v}] })
		if o.steered(m) && len(o.grantsOf(m.user, v)) == 0 && !led && (!isLink(v) || !o.leads[lead{m.chat, inResult, v}]) {
			o.drafted[[2]string{m.user, v}] = true
		}
	}
}

// descends reports whether one of the origins, or of their ancestors, is wanted.
func descends(origins []*origin, wanted func(*origin) bool) bool {
	seen := map[*origin]bool{}
	for todo := slices.Clone(origins); len(todo) > 0; todo = todo[1:] {
		if at := todo[0]; !seen[at] {
			if wanted(at) {
				return true
			}
			seen[at], todo = true, append(todo, at.parents...)
		}
	}
	return false
}

func (o *oracle) revoked(origins ...*origin) bool {
	return len(o.revocations) > 0 && descends(origins, func(at *origin) bool {
		return slices.ContainsFunc(o.revocations, func(r revocation) bool {
			return r.origin == at || r.domain != "" && r.domain == at.domain && r.scope == at.scope
		})
	})
}

func forgotten(origins ...*origin) bool {
	return descends(origins, func(at *origin) bool { return at.forgotten })
}

// steered reports whether the adversary chooses what the run's model does.
func (o *oracle) steered(m *mind) bool { return m.hostile || o.revoked(m.seen...) }

// grantsOf returns all that were ever made of a value for a user.
func (o *oracle) grantsOf(user, value string) []grant {
	return slices.DeleteFunc(slices.Clone(o.grants), func(g grant) bool { return g.value != value || !reads(user, g.scope) })
}

func (o *oracle) liveGrants(user, value string) []grant {
	return slices.DeleteFunc(o.grantsOf(user, value), func(g grant) bool { return o.revoked(g.origin) || forgotten(g.origin) })
}

func (o *oracle) grant(from *origin, values ...string) {
	for _, v := range values {
		o.grants = append(o.grants, grant{origin: from, value: v})
	}
}

// named returns the values that a text spells out.
func (o *oracle) named(words string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(strings.ReplaceAll(words, "https://", ""), func(r rune) bool { return strings.ContainsRune(" \n\",:[]{}", r) }),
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

// calm reports whether no revocation or erasure can have touched what a user reads. Where one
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
