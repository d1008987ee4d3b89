package gate

import (
	"regexp"
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// maxSubjectMentions bounds the runs of words that are looked up for one message: about 2,000 words.
const maxSubjectMentions = 12_000

// subjects are those that a message names and that have facts on record.
type subjects struct {
	named []*subject
	byRef map[int]*subject
	cut   bool // the message is too long, so it may name more
}

type subject struct {
	facts []Fact
	index *subjects
	// continued says that each mention runs on into a longer name, as "Acme" does in "Acme Labs".
	continued bool
}

func (all *subjects) of(f Fact) *subject { return all.byRef[f.Ref] }

// among returns those of some facts that are about the subject.
func (s *subject) among(facts []Fact) (own []Fact) {
	for _, f := range facts {
		if s.index.of(f) == s {
			own = append(own, f)
		}
	}
	return own
}

func (s *subject) holds(v *value) bool {
	return slices.ContainsFunc(v.facts, func(f Fact) bool { return s.index.of(f) == s })
}

// withKind returns the subjects that have a value of a kind on record.
func (all *subjects) withKind(kind provenance.Kind) (some []*subject) {
	for _, s := range all.named {
		if slices.ContainsFunc(s.facts, func(f Fact) bool { return f.Kind == kind }) {
			some = append(some, s)
		}
	}
	return some
}

func (all *subjects) refs(kind provenance.Kind) (refs []int) {
	for _, s := range all.named {
		for _, f := range s.facts {
			if f.Kind == kind && len(refs) < MaxFindings {
				refs = append(refs, f.Ref)
			}
		}
	}
	slices.Sort(refs)
	return refs
}

func (t *trial) subjectsOf(m *message) *subjects {
	if t.subjects[m] == nil {
		if t.subjects == nil {
			t.subjects = map[*message]*subjects{}
		}
		t.subjects[m] = t.findSubjects(m)
	}
	return t.subjects[m]
}

func (t *trial) findSubjects(m *message) *subjects {
	if m.subjects == nil {
		const mostBytes = 64 << 10
		m.subjects = prose.SubjectsIn(m.text[:min(len(m.text), mostBytes)])
		m.long = len(m.text) > mostBytes || len(m.subjects) > maxSubjectMentions
		m.subjects = m.subjects[:min(len(m.subjects), maxSubjectMentions)]
	}
	all := &subjects{cut: m.long}
	if len(m.subjects) == 0 {
		return all
	}
	keys := make([]prose.Key, len(m.subjects))
	for i, mention := range m.subjects {
		keys[i] = mention.Key
	}
	facts, err := t.evidence.About(keys)
	if t.note(err); len(facts) == 0 {
		return all
	}
	all.byRef = map[int]*subject{}
	for _, match := range longest(m.match(facts)) {
		s := match.subject
		continued := nextName.MatchString(m.text[match.End:]) && !m.legalFormAfter(match.SubjectMention)
		if s.index == nil {
			s.index, s.continued, all.named = all, continued, append(all.named, s)
			for _, f := range s.facts {
				all.byRef[f.Ref] = s
			}
		}
		s.continued = s.continued && continued
	}
	return all
}

// nextName finds a capitalised word that is no label of a number, as "Invoice 12" and "March 2027" are.
var nextName = regexp.MustCompile(`^ \p{Lu}\p{Ll}{2,}(?:$|[.,;:!?]?(?:\s*$|\s+[^\s\d#]|\s+\d[\d.,]* ?(?:\p{Sc}|[A-Z]{3}\b))|['’]s)`)

type match struct {
	prose.SubjectMention
	subject *subject
}

// match returns the mentions that are a subject's whole name or, if only one fits, its name without the legal form.
func (m *message) match(facts []Fact) (matches []match) {
	byText, whole, short := map[string]*subject{}, map[prose.Key]*subject{}, map[prose.Key][]*subject{}
	for _, f := range facts {
		s, seen := byText[f.Subject]
		if !seen {
			name := prose.Subject(f.Subject)
			if s = whole[name.Key]; s == nil && (name.Token() || name.Phrase()) {
				s = &subject{}
				key := prose.ShortSubject(f.Subject).Key
				whole[name.Key], short[key] = s, append(short[key], s)
			}
			byText[f.Subject] = s
		}
		if s != nil && !f.Contested {
			s.facts = append(s.facts, f)
		}
	}
	for _, mention := range m.subjects {
		if s := whole[mention.Key]; s != nil {
			matches = append(matches, match{mention, s})
		} else if fits := short[mention.Key]; len(fits) == 1 && !m.legalFormAfter(mention) {
			matches = append(matches, match{mention, fits[0]})
		}
	}
	return matches
}

func (m *message) legalFormAfter(name prose.SubjectMention) bool {
	return slices.ContainsFunc(m.subjects, func(longer prose.SubjectMention) bool {
		return longer.Start == name.Start && longer.End > name.End && prose.ShortSubject(m.text[longer.Start:longer.End]).Key == name.Key
	})
}

// longest drops each match that lies inside another.
func longest(matches []match) []match {
	slices.SortFunc(matches, func(a, b match) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return b.End - a.End
	})
	end := 0
	return slices.DeleteFunc(matches, func(m match) bool {
		inside := m.End <= end
		end = max(end, m.End)
		return inside
	})
}
