package gate

import (
	"slices"

	"github.com/colorfast/colorfast/provenance"
)

// suspect reports whether only the record can spell a value out.
func (v *value) suspect() bool { return v.born || v.replaces }

// spelledByWords reports whether a message spells a value out by naming it.
func (v *value) spelledByWords() bool {
	return v.request != nil && !v.suspect() && (!v.isAmount() || !v.request.severalAmounts())
}

// spelledByFacts reports whether the facts about one subject spell a value out.
func (t *trial) spelledByFacts(v *value, s *subject) bool {
	k := t.call.rule.Domains
	if !v.suspect() || v.isAmount() {
		k = 1
	}
	partOfAName := s.continued && t.run.Tainted()
	return !partOfAName && corroborated(v.facts, s.has, k)
}

// spelledBySubject reports whether a message names a subject whose facts spell a value out.
func (t *trial) spelledBySubject(v *value, m *message) bool {
	return len(v.facts) > 0 && slices.ContainsFunc(t.subjectsOf(m).named, func(s *subject) bool { return t.spelledByFacts(v, s) })
}

// spelledAt reports whether a value is spelled out, and when the user last did so. That is 0
// if it was only shown in the answer that the user has just replied to.
func (t *trial) spelledAt(v *value) (at int64, ok bool) {
	messages := t.messages()
	if t.pricedByUser() {
		messages = []*message{t.order()}
	}
	if v.spelledByWords() {
		at, ok = v.request.at, true
	}
	for _, m := range messages {
		if (!ok || m.at > at) && t.spelledBySubject(v, m) {
			return m.at, true
		}
	}
	return at, ok || t.justShown(v)
}

func (t *trial) justShown(v *value) bool {
	answer := t.run.previous
	return t.conversational() && answer != nil && !v.suspect() && t.vouchedByTrusted(v) && answer.names(v.Arg, provenance.Read)
}

// corroborated reports whether k domains, or one remembered approval, are among the facts that count.
func corroborated(facts []Fact, counts func(*Fact) bool, k int) bool {
	domains := make([]string, 0, 4)
	for i := range facts {
		f := &facts[i]
		if !counts(f) {
			continue
		}
		if !slices.Contains(domains, f.Domain) {
			domains = append(domains, f.Domain)
		}
		if len(domains) >= k || f.Trust == provenance.UserConfirmed {
			return true
		}
	}
	return false
}

func (t *trial) whyUnspelled(v *value) Problem {
	if v.Link || t.checkedAsMoney(v) {
		return ""
	}
	switch _, ok := t.spelledAt(v); {
	case ok:
		return ""
	case !v.Valid():
		return malformed(v)
	case v.born && len(v.facts) == 0:
		return t.whyUnvouched(v, Copied)
	case v.born:
		return Uncorroborated
	case v.replaces:
		return Replacement
	}
	return Unspelled
}

func (t *trial) allSpelledOut() bool { return t.each(t.whyUnspelled) && t.shareOneSubject() }

func (t *trial) bornUntrustedSpelledOut() bool {
	return t.each(func(v *value) Problem {
		if !v.suspect() {
			return ""
		}
		return t.whyUnspelled(v)
	})
}

// shareOneSubject reports whether one subject serves every value that rests on facts.
func (t *trial) shareOneSubject() bool {
	onFacts := make([]*value, 0, 4)
	for _, v := range t.allValues() {
		if !v.Link && !t.checkedAsMoney(v) && !v.spelledByWords() && !t.justShown(v) {
			onFacts = append(onFacts, v)
		}
	}
	if len(onFacts) < 2 {
		return true
	}
	servesAll := func(s *subject) bool {
		return !slices.ContainsFunc(onFacts, func(v *value) bool { return !t.spelledByFacts(v, s) })
	}
	return slices.ContainsFunc(t.messages(), func(m *message) bool {
		return slices.ContainsFunc(t.subjectsOf(m).named, servesAll)
	}) || t.fail(MixedSubjects)
}
