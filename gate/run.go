package gate

import (
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An Origin says when a text was first written, and lets the monitor find its record.
// The zero Origin is "never".
type Origin struct {
	At  int64 // a place in the order of events, from 1
	Ref int   // the monitor's own number for the record
}

// Before reports whether o happened, and other later or never.
func (o Origin) Before(other Origin) bool { return o.At != 0 && (other.At == 0 || o.At < other.At) }

func (o Origin) orEarlier(other Origin) Origin {
	if other.Before(o) {
		return other
	}
	return o
}

// Standing is what the ledger knows of a value, from every run of the scope.
type Standing struct {
	Facts   []Fact // the live facts that hold it, of its kind
	Named   Origin // when a trusted source first named it
	Sighted Origin // when it first came out of a tainted run
}

// A Fact is a live fact, as far as a decision needs it.
type Fact struct {
	Ref     int
	Domain  string
	Subject prose.Key // empty unless the request names it
	Trust   provenance.Trust
}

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
}

// A Run holds what a model was shown for one request, indexed by value.
// It is not safe for concurrent use.
type Run struct {
	lowest  provenance.Trust
	byTrust bool // the preset needs to know of the agent's own words too

	named     map[prose.Key]naming // by Key
	untrusted map[prose.Key]naming // by Fold
	passages  []passage
	cited     map[string]Text

	request        prose.Passage
	requestOrigin  Origin
	requestNumber  int32
	severalAmounts bool
	allowed        [][]prose.Key // the values of each call allowed for this request
}

// A naming sums up the texts that name one value.
type naming struct {
	first   Origin // of those that count towards its birth
	vouch   Origin // the first that vouches for it
	lowest  provenance.Trust
	request int32 // the last request that names it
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
		lowest: provenance.System, byTrust: g.preset.byTrust, requestNumber: 1,
		named: make(map[prose.Key]naming, 128), untrusted: make(map[prose.Key]naming, 128),
	}
}

// Lowest returns the lowest trust that the run has seen.
func (r *Run) Lowest() provenance.Trust { return r.lowest }

// Tainted reports whether the run has seen anything untrusted.
func (r *Run) Tainted() bool { return r.lowest.Taints() }

// See adds a text to the run.
func (r *Run) See(t Text) { r.see(t, 0) }

// Ask makes a text the current request. One that cannot vouch is only seen,
// and leaves the run with no request.
func (r *Run) Ask(t Text) {
	r.requestNumber++
	r.request, r.requestOrigin, r.severalAmounts, r.allowed = prose.Passage{}, Origin{}, false, nil
	if t.Trust.Vouches() {
		r.request, r.requestOrigin = prose.NewPassage(t.Text), t.Origin
		r.severalAmounts = prose.CountAmounts(t.Text) > 1
	}
	r.see(t, r.requestNumber)
}

func (r *Run) see(t Text, request int32) {
	if !t.Withdrawn {
		r.lowest = min(r.lowest, t.Trust)
		for _, m := range t.Carried {
			r.name(m.Key, t, true, 0)
		}
		if r.byTrust && t.ID != "" {
			if r.cited == nil {
				r.cited = map[string]Text{}
			}
			r.cited[t.ID] = t
		}
	}
	switch {
	case t.Text == "":
	case t.Trust.Taints():
		r.seeUntrusted(t)
	case t.Trust.Vouches() || r.byTrust:
		if !t.Trust.Vouches() {
			request = 0
		}
		for _, m := range prose.Mentions(t.Text) {
			if t.Echo == nil || !t.Echo.Has(m.Folded()) {
				r.name(m.Key, t, t.Trust.Vouches(), request)
			}
		}
		r.passages = append(r.passages, passage{prose.NewPassage(t.Text), t.Origin, t.Trust, t.Echo})
	}
}

func (r *Run) name(key prose.Key, t Text, vouches bool, request int32) {
	n, ok := r.named[key]
	if !ok || t.Trust < n.lowest {
		n.lowest = t.Trust
	}
	if vouches {
		n.vouch = n.vouch.orEarlier(t.Origin)
		if !t.Elsewhere || !key.IsAmount() {
			n.first = n.first.orEarlier(t.Origin)
		}
	}
	n.request = max(n.request, request)
	r.named[key] = n
}

func (r *Run) seeUntrusted(t Text) {
	t.At = max(t.At, t.Reworded) + 1 // what it carries is older than the rest of it
	for fold := range prose.Resemblances(t.Text) {
		if t.Elsewhere && fold.IsAmount() {
			continue
		}
		if n, ok := r.untrusted[fold]; !ok {
			r.untrusted[fold] = naming{first: t.Origin, lowest: t.Trust}
		} else if t.At < n.first.At || t.Trust < n.lowest {
			r.untrusted[fold] = naming{first: n.first.orEarlier(t.Origin), lowest: min(n.lowest, t.Trust)}
		}
	}
	r.passages = append(r.passages, passage{prose.NewFoldedPassage(t.Text), t.Origin, t.Trust, nil})
}

// Requested reports whether the current request names v.
func (r *Run) Requested(v prose.Value) bool {
	if v.Token() {
		return r.named[v.Key].request == r.requestNumber
	}
	return r.request.Names(v)
}

// Naming returns the first text in the run that vouches for a mention, and the first untrusted one that names it.
func (r *Run) Naming(m prose.Mention) (trusted, untrusted Origin) {
	return r.named[m.Key].vouch, r.untrusted[m.Fold].first
}

// Allowed notes that a call was let through, so that it is not ordered a second time.
func (r *Run) Allowed(c *Call) {
	var values []prose.Key
	hasAmount := false
	for i := range c.Args {
		if a := &c.Args[i]; a.orders() {
			values = append(values, a.Fold)
			hasAmount = hasAmount || a.Kind == provenance.Amount
		}
	}
	if hasAmount && c.Risk != provenance.Read {
		r.allowed = append(r.allowed, values)
	}
}

// Request returns the current request, or "" if there is none.
func (r *Run) Request() string { return r.request.String() }
