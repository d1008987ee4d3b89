package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A value is an argument with all that the run and the ledger say of it.
type value struct {
	*Arg
	problem Problem

	request   *message // the latest of the user's messages that names it, or nil
	prose     Origin   // the first trusted prose in the run that names it
	facts     []Fact   // of its kind, and not contested
	contested bool     // it was remembered, and a domain has since given another
	untrusted Origin   // the first untrusted text that names it
	stranger  Origin   // the first in this conversation
	born      bool     // born untrusted
	replaces  bool     // it counts as born untrusted for having replaced another on record

	lowest    provenance.Trust
	supported bool // some text in the run names it, and lowest is their lowest trust

	leadSought bool
	lead       Origin // the author's row or the page that vouches for it
	followed   bool   // that is a page
}

func (v *value) isAmount() bool { return v.Kind == provenance.Amount }

func (v *value) appendSupport(refs []int) []int {
	for i := range v.facts {
		refs = append(refs, v.facts[i].Ref)
	}
	switch {
	case v.lead.At != 0:
		return append(refs, v.lead.Ref)
	case v.request != nil:
		return append(refs, v.request.Ref)
	case v.prose.At != 0 && !v.born:
		return append(refs, v.prose.Ref)
	}
	return refs
}

func (t *trial) allValues() []*value {
	if !t.gathered {
		t.gatherAll()
	}
	return t.values
}

func (t *trial) gatherAll() {
	args := t.call.Args
	t.gathered, t.room = true, slices.Grow(t.room, len(args))[:len(args)]
	for i := range args {
		v := t.gatherInto(&t.room[i], &args[i])
		if t.values = append(t.values, v); v.isAmount() && !v.Link {
			t.paid = append(t.paid, v)
		}
	}
}

func (t *trial) gather(a *Arg) *value { return t.gatherInto(new(value), a) }

func (t *trial) gatherInto(v *value, a *Arg) *value {
	v.Arg, v.lowest = a, provenance.System
	if !a.Valid() {
		return v
	}
	v.request = t.latestNaming(a)
	trusted := t.findInRun(v)
	standing, err := t.evidence.Standing(a.Value)
	t.note(err)
	v.takeFacts(standing.Facts, t.gate.preset.paper)
	v.untrusted = v.untrusted.orEarlier(standing.Sighted)
	v.born = v.untrusted.At != 0 && !trusted.orEarlier(standing.Named).Before(v.untrusted)
	if t.gate.preset.paper {
		return v
	}
	v.born = v.born || standing.Declined.At != 0
	v.replaces = t.call.Risk == provenance.Purchase && !v.isAmount() && !a.Link && t.replacesAnother(v)
	return v
}

// takeFacts keeps those of the value's kind that are not contested, which the papers know nothing of.
func (v *value) takeFacts(all []Fact, paper bool) {
	unfit := func(f *Fact) bool {
		ofKind := f.Kind == v.Kind || v.Kind == prose.AnyID
		contested := ofKind && f.Contested && !paper
		v.contested = v.contested || contested
		return !ofKind || contested
	}
	if v.facts = all; someFact(all, unfit) {
		v.facts = slices.DeleteFunc(slices.Clone(all), func(f Fact) bool { return unfit(&f) })
	}
}

// someFact is slices.ContainsFunc without the copies.
func someFact(facts []Fact, is func(*Fact) bool) bool {
	for i := range facts {
		if is(&facts[i]) {
			return true
		}
	}
	return false
}

// latestNaming returns the user's latest message that names a value, or nil.
func (t *trial) latestNaming(a *Arg) *message {
	risk := t.call.Risk
	if a.Kind == provenance.Amount && risk == provenance.Purchase {
		if order := t.order(); t.orders(order, a, anySum) {
			return order
		}
		return nil
	}
	messages := t.messages()
	if risk > provenance.Purchase {
		messages = messages[:1] // a clean run then needs no request, so the earlier ones are left unread
	}
	if i := slices.IndexFunc(messages, func(m *message) bool { return m.names(a, risk) }); i >= 0 {
		return messages[i]
	}
	return nil
}

// findInRun notes which of the run's texts name a value, and returns the first trusted one.
func (t *trial) findInRun(v *value) (trusted Origin) {
	r := t.run
	if v.Phrase() {
		v.sight(r.untrusted.naming(v.Fold))
		return r.findPhrase(v)
	}
	key, other := v.keys(t.call.Risk)
	for _, key := range [...]prose.Key{key, other} {
		if key == "" {
			continue
		}
		if n, ok := r.named[key]; ok {
			trusted, v.lowest, v.supported = trusted.orEarlier(n.first), min(v.lowest, n.lowest), true
			if n.roles.suit(v.Arg, t.call.Risk) {
				v.prose = v.prose.orEarlier(n.vouch)
			}
		}
	}
	fold := v.Fold
	if !v.Token() {
		// Untrusted text leaves a short number only as an amount. That counts once trusted prose has named it too.
		number := prose.Parse(provenance.Amount, v.Raw)
		if fold = number.Fold; !number.Valid() {
			return trusted
		}
		if v.stranger = r.untrusted.naming(fold).here; !v.supported {
			return trusted
		}
		standing, err := t.evidence.Standing(number)
		t.note(err)
		v.untrusted = standing.Sighted
	}
	v.sight(r.untrusted.naming(fold))
	return trusted
}

func (v *value) sight(s sighting) {
	if s.named {
		v.untrusted, v.stranger, v.lowest, v.supported = v.untrusted.orEarlier(s.first), s.here, min(v.lowest, s.lowest), true
	}
}

func (r *Run) findPhrase(v *value) (trusted Origin) {
	for i := range r.passages {
		p := &r.passages[i]
		if !p.Names(v.Value) || p.echo.names(v.Value) {
			continue
		}
		v.lowest, v.supported = min(v.lowest, p.trust), true
		if p.trust.Vouches() {
			v.prose = v.prose.orEarlier(p.Origin)
		}
	}
	return v.prose
}

// replacesAnother reports whether a value took another's place on record. Of a value that
// very many subjects share, it checks the newest facts and those that the request names.
func (t *trial) replacesAnother(v *value) bool {
	const newest = 16
	for i := range v.facts {
		f := &v.facts[i]
		if f.Subject == "" || i < len(v.facts)-newest && !t.subjectsOf(t.order()).have(f) {
			continue
		}
		replaces, err := t.evidence.Replaces(*f)
		if t.note(err); replaces {
			return true
		}
	}
	return false
}
