package gate

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// isPayee reports whether a value could say who is paid, or for what.
func (a *Arg) isPayee() bool {
	return !a.Link && a.Kind != provenance.Amount && a.Kind != provenance.Currency && a.Kind != provenance.Text
}

func (t *trial) hasPayee() bool { return t.call.entries() > 0 || t.fail(NoPayee) }

func (v *value) isOf(kind provenance.Kind) bool { return v.Kind == kind && !v.Link }

func (t *trial) hasKind(kind provenance.Kind) bool {
	return slices.ContainsFunc(t.allValues(), func(v *value) bool { return v.isOf(kind) })
}

func (t *trial) amounts() []*value {
	t.allValues()
	return t.paid
}

// paysWhatIsOnRecord holds a call that goes past the record of the subjects that the request names.
func (t *trial) paysWhatIsOnRecord() bool {
	all := t.subjectsOf(t.order())
	if all.cut {
		return t.fail(LongRequest)
	}
	ok, checked := true, append(make([]provenance.Kind, 0, 4), provenance.Amount)
	for _, v := range t.allValues() {
		if v.Link || slices.Contains(checked, v.Kind) {
			continue
		}
		checked = append(checked, v.Kind)
		named, paid := 0, make([]*subject, 0, 4) // of the subjects that have a value of this kind on record
		for _, s := range all.named {
			if !someFact(s.facts, func(f *Fact) bool { return f.Kind == v.Kind }) {
				continue
			}
			if named++; slices.ContainsFunc(t.values, func(other *value) bool { return other.isOf(v.Kind) && s.holds(other) }) {
				paid = append(paid, s)
			}
		}
		switch {
		case named == 0:
		case len(paid) == 0:
			for _, other := range t.values {
				if other.isOf(v.Kind) {
					ok = t.failValue(other, OffRecord)
				}
			}
		case named > 1 && (len(paid) < named || t.call.entries() > 1):
			// Unless each has an argument of its own, as in "from Savings to Acme", there is a choice among them.
			ok = t.amountsOnRecordFor(paid) && ok
		}
	}
	return ok
}

func (t *trial) amountsOnRecordFor(paid []*subject) bool {
	return t.each(func(v *value) Problem {
		if v.isAmount() && !slices.ContainsFunc(paid, func(s *subject) bool { return s.holds(v) }) {
			return SeveralPayees
		}
		return ""
	})
}

// entries returns the most payees that one argument lists.
func (c *Call) entries() (most int) {
	var counts tally
	for i := range c.Args {
		if a := &c.Args[i]; a.isPayee() {
			most = max(most, counts.add(a.Name, 1))
		}
	}
	return most
}

// leavesNoChoice keeps a steered model from taking any number of the request for the amount, or any word for the payee.
func (t *trial) leavesNoChoice() bool {
	request := t.run.request.index()
	return t.each(func(v *value) Problem {
		switch {
		case v.Link, len(v.facts) > 0, t.checkedAsMoney(v):
		case v.isAmount() && !t.orders(request, v.Arg, isMarked):
			return Unmarked
		case strings.HasPrefix(string(v.Kind), "id:") && !request.onlyIdentifier(v.Arg):
			return Ambiguous
		}
		return ""
	})
}

func isMarked(s prose.Sum) bool { return s.Mark != "" }

// onlyIdentifier reports whether no other identifier of the message could be meant for a value of this kind.
func (m *message) onlyIdentifier(a *Arg) bool {
	// Those given as what the kind is named for, such as "order ORD-51" for id:order, come before the rest.
	var labelled []prose.Key
	for _, mention := range prose.Mentions(m.text) {
		if mention.Role != prose.Unmarked && mention.Role != prose.Sender && mention.Role.Suits(a.Kind) && mention.Exact() {
			labelled = append(labelled, mention.Key)
		}
	}
	candidates := labelled
	if len(labelled) == 0 {
		candidates = prose.Identifiers(m.text)
	}
	for _, number := range prose.NumberedAs(a.Kind, m.text) {
		candidates = append(candidates, number.Key)
	}
	return len(candidates) > 0 && !slices.ContainsFunc(candidates, func(key prose.Key) bool { return key != a.Key })
}
