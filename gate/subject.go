package gate

import (
	"regexp"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// maxSubjectMentions bounds the runs of words that are looked up for one message: about 2,000 words.
const maxSubjectMentions = 12_000

// subjects are those that a message names and that have facts on record.
type subjects struct {
	of    *message
	named []*subject
	cut   bool // the message is too long, so it may name more

	// Room for the usual message, which names one.
	first    subject
	firstRef [1]*subject
}

type subject struct {
	subjectName
	facts []Fact // in the order of their Refs
	// continued says that each mention runs on into a longer name, as "Acme" does in "Acme Labs".
	continued bool
}

// A subjectName is the keys by which a message can name a subject. Both are empty if it cannot.
type subjectName struct{ whole, short prose.Key }

func (s *subject) has(f *Fact) bool {
	i := sort.Search(len(s.facts), func(i int) bool { return s.facts[i].Ref >= f.Ref })
	return i < len(s.facts) && s.facts[i].Ref == f.Ref
}

func (all *subjects) have(f *Fact) bool {
	return slices.ContainsFunc(all.named, func(s *subject) bool { return s.has(f) })
}

func (s *subject) holds(v *value) bool { return someFact(v.facts, s.has) }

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
	for _, all := range t.subjects {
		if all.of == m {
			return all
		}
	}
	all := t.findSubjects(m)
	t.subjects = append(t.subjects, all)
	return all
}

// readSubjects finds the runs of words that could be a subject.
func (m *message) readSubjects() {
	if m.subjectKeys != nil {
		return
	}
	const mostBytes = 64 << 10
	m.subjects = prose.SubjectsIn(m.text[:min(len(m.text), mostBytes)])
	m.long = len(m.text) > mostBytes || len(m.subjects) > maxSubjectMentions
	m.subjects = m.subjects[:min(len(m.subjects), maxSubjectMentions)]
	m.subjectKeys = make([]prose.Key, len(m.subjects))
	for i, mention := range m.subjects {
		m.subjectKeys[i] = mention.Key
	}
}

func (t *trial) findSubjects(m *message) *subjects {
	m.readSubjects()
	all := &subjects{of: m, cut: m.long}
	if len(m.subjects) == 0 {
		return all
	}
	facts, err := t.evidence.About(m.subjectKeys)
	t.note(err)
	all.named = all.firstRef[:0]
	onRecord := t.run.bySubject(make([]*subject, 0, 4), facts, &all.first)
	for _, match := range longest(m.match(make([]match, 0, 4), onRecord)) {
		s := match.subject
		continued := runsOn(m.text[match.End:]) && !m.legalFormAfter(match.SubjectMention)
		if !slices.Contains(all.named, s) {
			s.continued, all.named = continued, append(all.named, s)
		}
		s.continued = s.continued && continued
	}
	return all
}

// bySubject groups facts, which come in the order of their Refs. The first subject is kept in room.
func (r *Run) bySubject(all []*subject, facts []Fact, room *subject) []*subject {
	for len(facts) > 0 {
		n := 1 // the facts that go together
		for n < len(facts) && facts[n].Subject == facts[0].Subject && facts[n].Contested == facts[0].Contested {
			n++
		}
		name := r.nameOf(facts[0].Subject)
		i := slices.IndexFunc(all, func(s *subject) bool { return s.whole == name.whole })
		if i < 0 {
			if len(all) > 0 {
				room = new(subject)
			}
			i, all, room.subjectName = len(all), append(all, room), name
		}
		switch s := all[i]; {
		case facts[0].Contested:
		case s.facts == nil:
			s.facts = facts[:n:n]
		default:
			s.facts = append(s.facts, facts[:n]...)
		}
		facts = facts[n:]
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

func runsOn(after string) bool {
	next, _ := utf8.DecodeRuneInString(after[min(1, len(after)):])
	return unicode.IsUpper(next) && nextName.MatchString(after)
}

type match struct {
	prose.SubjectMention
	subject *subject
}

// match appends the mentions that are a subject's whole name or, if only one fits, its name without the legal form.
func (m *message) match(matches []match, all []*subject) []match {
	for i, key := range m.subjectKeys {
		var whole, short *subject
		fits := 0
		for _, s := range all {
			if s.whole == key {
				whole = s
			} else if s.short == key {
				short, fits = s, fits+1
			}
		}
		if whole != nil {
			matches = append(matches, match{m.subjects[i], whole})
		} else if fits == 1 && !m.legalFormAfter(m.subjects[i]) {
			matches = append(matches, match{m.subjects[i], short})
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
