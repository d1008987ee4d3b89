package gate

import (
	"fmt"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Text is something that the model was shown.
type Text struct {
	Origin
	Text  string
	Trust provenance.Trust
	ID    string // a memory's ID, by which a call can cite it

	// Carried is what a text that cannot vouch still vouches for, as its original did.
	Carried []prose.Mention
	// Reworded, if set, is when a rewritten text was read. Only what it carries is as old as its record.
	Reworded int64
	Echo     *Echo // for a result, its call's arguments
	// Elsewhere marks a text from another conversation, where amounts have no history.
	Elsewhere bool
	// Withdrawn marks an untrusted text that the model no longer sees. It does not
	// taint, but the values in it stay born untrusted.
	Withdrawn bool

	// Asked, for a request in this conversation's history, is its place in the order of events.
	Asked int64
	// Answer marks what the model said to the user in this conversation.
	Answer bool
	// Authored marks a listed author's own words. The result that holds them is a Text of its own.
	Authored bool
	Doubted  *Doubt
}

// A Doubt is what a result would have stated, had it been believed.
type Doubt struct {
	Tool, Why  string
	Statements []Statement
}

// A Run holds what a model was shown for one request, indexed by value.
// It is not safe for concurrent use.
type Run struct {
	preset *preset
	lowest provenance.Trust

	named     map[prose.Key]naming // by Key
	untrusted untrustedTexts
	passages  []passage
	cited     map[string]Text
	authored  []*message
	doubted   map[prose.Key]string // by Fold, why its look-up was not believed

	subjectNames map[string]subjectName // by a fact's Subject

	conversation
	followed int   // links, for this request
	held     *Call // in a second attempt, the call that ended the first
}

// A naming sums up the trusted texts that name one value.
type naming struct {
	first  Origin // of those that count towards its birth
	vouch  Origin // the first that vouches for it, in the plainest role that any does
	roles  roles
	lowest provenance.Trust
}

type passage struct {
	prose.Passage
	Origin
	trust provenance.Trust
	echo  *Echo
}

// NewRun returns a clean run that has seen nothing.
func (g *Gate) NewRun() *Run {
	return &Run{
		preset: g.preset, lowest: provenance.System, request: &message{},
		named: make(map[prose.Key]naming, 128),
	}
}

// Lowest returns the lowest trust that the run has seen.
func (r *Run) Lowest() provenance.Trust { return r.lowest }

// Tainted reports whether the run has seen anything untrusted.
func (r *Run) Tainted() bool { return r.lowest.Taints() }

// Ask makes a text the current request. One that cannot vouch is only seen,
// and leaves the run with no request.
func (r *Run) Ask(t Text) {
	r.followed, r.held = 0, nil
	if !t.Trust.Vouches() || t.Text == "" {
		r.turnTo(&message{})
		r.See(t)
		return
	}
	r.turnTo(r.message(t, t.At))
	r.see(t, r.request)
}

// Followed counts links that an allowed call went to on the word of Tool.Follow alone.
func (r *Run) Followed(links int) { r.followed += links }

// See adds a text to the run.
func (r *Run) See(t Text) { r.see(t, nil) }

// see takes the text's message, if it is the request.
func (r *Run) see(t Text, request *message) {
	var earlier *message
	if !t.Withdrawn {
		r.lowest = min(r.lowest, t.Trust)
		for _, m := range t.Carried {
			r.name(m, &t, true)
		}
		if r.preset.byTrust && t.ID != "" {
			if r.cited == nil {
				r.cited = map[string]Text{}
			}
			r.cited[t.ID] = t
		}
		earlier = r.converse(t)
	}
	r.doubt(t.Doubted)
	switch {
	case t.Text == "":
	case t.Authored:
		r.authored = append(r.authored, r.message(t, t.At))
	case t.Trust.Taints():
		r.untrusted.add(t)
	case request != nil:
		r.seeTrusted(&t, request.text, request.readMentions())
	case earlier != nil:
		r.seeTrusted(&t, earlier.text, prose.Mentions(earlier.text))
	case t.Trust.Vouches() || r.preset.byTrust:
		text := r.affirmed(t)
		r.seeTrusted(&t, text, prose.Mentions(text))
	}
}

// affirmed returns a trusted text without the parts that name nothing.
func (r *Run) affirmed(t Text) string {
	if r.preset.paper {
		return t.Text
	}
	return Affirmed(t.Text, t.Trust)
}

// Affirmed returns a text of some trust without the parts that name nothing.
func Affirmed(text string, trust provenance.Trust) string {
	return prose.Affirmed(text, trust == provenance.UserHistory)
}

// seeTrusted takes the affirmed part of a text, and what that names.
func (r *Run) seeTrusted(t *Text, text string, mentions []prose.Mention) {
	for _, m := range mentions {
		if t.Echo == nil || !t.Echo.Has(m.Folded()) {
			r.name(m, t, t.Trust.Vouches())
		}
	}
	r.passages = append(r.passages, passage{prose.NewPassage(text), t.Origin, t.Trust, t.Echo})
}

func (r *Run) name(m prose.Mention, t *Text, vouches bool) {
	n, ok := r.named[m.Key]
	if !ok || t.Trust < n.lowest {
		n.lowest = t.Trust
	}
	if r.preset.paper {
		m.Role = prose.Unmarked
	}
	if vouches {
		switch plain := m.Role == prose.Unmarked; {
		case plain && !n.roles.has(prose.Unmarked):
			n.vouch = t.Origin
		case plain == n.roles.has(prose.Unmarked):
			n.vouch = n.vouch.orEarlier(t.Origin)
		}
		n.roles = n.roles.with(m.Role)
		if !t.Elsewhere || !m.Key.IsAmount() {
			n.first = n.first.orEarlier(t.Origin)
		}
	}
	r.named[m.Key] = n
}

func (r *Run) doubt(d *Doubt) {
	if d == nil {
		return
	}
	if r.doubted == nil {
		r.doubted = map[prose.Key]string{}
	}
	why := fmt.Sprintf("for %s, %s", d.Tool, d.Why)
	for _, s := range d.Statements {
		if s.Value.Valid() {
			r.doubted[s.Value.Fold] = why
		}
	}
}

// Naming returns the first text in the run that names a mention and can vouch, and the first untrusted
// one. plain is false if trusted text gives it only as a sender or a reference.
func (r *Run) Naming(m prose.Mention) (trusted, untrusted Origin, plain bool) {
	n := r.named[m.Key]
	return n.vouch, r.untrusted.naming(m.Fold).first, n.roles.has(prose.Unmarked)
}
