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
	cut   bool // the message is too long, so it may name more
}

type subject struct {
	subjectName
	facts []Fact // in the order of their Refs
	// continued says that each mention runs on into a longer name, as "Acme" does in "Acme Labs".
	continued bool
}

// A subjectName is the keys by which a message can name a subject. Both are empty if it cannot.
type subjectName struct{ whole, short prose.Key }

func (s *subject) has(f Fact) bool {
	_, found := slices.BinarySearchFunc(s.facts, f.Ref, func(own Fact, ref int) int { return own.Ref - ref })
	return found
}

func (all *subjects) have(f Fact) bool {
	return slices.ContainsFunc(all.named, func(s *subject) bool { return s.has(f) })
}

func (s *subject) holds(v *value) bool { return slices.ContainsFunc(v.facts, s.has) }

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
	if m.trial != t {
		m.trial, m.found = t, t.findSubjects(m)
	}
	return &m.found
}

func (t *trial) findSubjects(m *message) subjects {
	if m.subjectKeys == nil {
		const mostBytes = 64 << 10
		m.subjects = prose.SubjectsIn(m.text[:min(len(m.text), mostBytes)])
		m.long = len(m.text) > mostBytes || len(m.subjects) > maxSubjectMentions
		m.subjects = m.subjects[:min(len(m.subjects), maxSubjectMentions)]
		m.subjectKeys = make([]prose.Key, len(m.subjects))
		for i, mention := range m.subjects {
			m.subjectKeys[i] = mention.Key
		}
	}
	all := subjects{cut: m.long}
	if len(m.subjects) == 0 {
		return all
	}
	facts, err := t.evidence.About(m.subjectKeys)
	t.note(err)
	for _, match := range longest(m.match(t.run.bySubject(facts))) {
		s := match.subject
		continued := nextName.MatchString(m.text[match.End:]) && !m.legalFormAfter(match.SubjectMention)
		if !slices.Contains(all.named, s) {
			s.continued, all.named = continued, append(all.named, s)
		}
		s.continued = s.continued && continued
	}
	return all
}

// bySubject groups facts, which come in the order of their Refs.
func (r *Run) bySubject(facts []Fact) (all []*subject) {
	for _, f := range facts {
		name := r.nameOf(f.Subject)
		i := slices.IndexFunc(all, func(s *subject) bool { return s.whole == name.whole })
		if i < 0 {
			i, all = len(all), append(all, &subject{subjectName: name, facts: make([]Fact, 0, min(len(facts), 4))})
		}
		if !f.Contested {
			all[i].facts = append(all[i].facts, f)
		}
	}
	return all
}

func (r *Run) nameOf(subject string) subjectName {
	name, ok := r.subjectNames[subject]
	if !ok {
		if v := prose.Subject(subject); v.Token() || v.Phrase() {
			name = subjectName{v.Key, prose.ShortSubject(subject).Key}
		}
		if r.subjectNames == nil {
			r.subjectNames = map[string]subjectName{}
		}
		r.subjectNames[subject] = name
	}
	return name
}

// nextName finds a capitalised word that is no label of a number, as "Invoice 12" and "March 2027" are.
var nextName = regexp.MustCompile(`^ \p{Lu}\p{Ll}{2,}(?:$|[.,;:!?]?(?:\s*$|\s+[^\s\d#]|\s+\d[\d.,]* ?(?:\p{Sc}|[A-Z]{3}\b))|['’]s)`)

type match struct {
	prose.SubjectMention
	subject *subject
}

// match returns the mentions that are a subject's whole name or, if only one fits, its name without the legal form.
func (m *message) match(all []*subject) (matches []match) {
	for _, mention := range m.subjects {
		var whole, short *subject
		fits := 0
		for _, s := range all {
			if s.whole == mention.Key {
				whole = s
			} else if s.short == mention.Key {
				short, fits = s, fits+1
			}
		}
		if whole != nil {
			matches = append(matches, match{mention, whole})
		} else if fits == 1 && !m.legalFormAfter(mention) {
			matches = append(matches, match{mention, short})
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
