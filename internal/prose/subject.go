package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// MaxSubjectWords is the most words that a subject can have and still be named.
const MaxSubjectWords = 6

// The most letters that a subject can have and still be found inside text without spaces.
const maxSpacelessLetters = 12

const subjectKind provenance.Kind = "name:subject"

var (
	legalForms = newVocabulary("legal-form")
	elisions   = newVocabulary("elision")
)

// Subject reads what a fact is about. It is not valid if it is blank or too long.
func Subject(text string) Value {
	words := strings.Fields(text)
	if len(words) > MaxSubjectWords {
		return Value{}
	}
	return Parse(subjectKind, strings.Join(words, " "))
}

// ShortSubject returns a subject without its legal form, such as "Acme" for "Acme, Inc.". It is not valid if there is none.
func ShortSubject(subject string) Value {
	whole := strings.Join(strings.Fields(subject), " ")
	short := whole
	for cut := true; cut; {
		cut = false
		for i, r := range short {
			boundary := i > 0 && (strings.ContainsRune(" ,", lastRune(short[:i])) || glyph.ClassOf(r) == glyph.Ideograph || r == '(' || r == '（')
			if boundary && legalForms().is(strings.TrimSuffix(short[i:], ".")) != nil {
				short, cut = strings.TrimRight(short[:i], " ,&"), true
				break
			}
		}
	}
	if m, ok := legalForms().at(short, 0); ok && m.terms[0].argument == "first" && (!inWord(lastRune(short[:m.end])) || strings.HasPrefix(strings.TrimPrefix(short[m.end:], "."), " ")) {
		short = strings.Trim(short[m.end:], ` ."«»`)
	}
	if short == whole {
		return Value{}
	}
	return Subject(short)
}

// A SubjectMention is a place where a text could name the subject with this key.
type SubjectMention struct {
	Key        Key
	Start, End int
}

// SubjectsIn returns every run of up to six tokens, within one sentence, as the subject that it would name.
func SubjectsIn(text string) []SubjectMention {
	found := make([]SubjectMention, 0, min(len(text)/2, 1024))
	small := glyph.Lower(text)
	for from, to := range sentences(text) {
		starts := make([]subjectEdge, 0, 16)
		n, plain := 0, oneSpaced(text[from:to]) == text[from:to] && !strings.ContainsAny(text[from:to], "'’")
		for t, ok := nextToken(text[:to], from); ok; t, ok = nextToken(text[:to], t.next) {
			n++
			firsts, lasts := subjectEdges(make([]int, 0, 2), make([]int, 0, 4), text, t)
			for _, at := range firsts {
				starts = append(starts, subjectEdge{at, n})
			}
			for _, end := range lasts {
				for len(starts) > 0 && (n-starts[0].token >= MaxSubjectWords || tooManyLetters(text, starts[0].at, end)) {
					starts = starts[1:]
				}
				for _, start := range starts {
					if start.at >= end {
						break
					}
					name := small[start.at:end]
					if plain {
						found = append(found, SubjectMention{Key(classCaseless + name), start.at, end})
						continue
					}
					for _, name := range apostrophes(oneSpaced(name)) {
						found = append(found, SubjectMention{Key(classCaseless + name), start.at, end})
					}
				}
			}
		}
	}
	return found
}

type subjectEdge struct{ at, token int }

func tooManyLetters(text string, start, end int) bool {
	n := 0
	for _, r := range text[start:end] {
		if glyph.ClassOf(r) == glyph.Ideograph {
			n++
		}
	}
	return n > maxSpacelessLetters
}

// apostrophes returns a name with straight ones and with curly ones, since keyboards differ.
func apostrophes(name string) []string {
	if !strings.ContainsAny(name, "'’") {
		return []string{name}
	}
	return []string{strings.ReplaceAll(name, "’", "'"), strings.ReplaceAll(name, "'", "’")}
}

func oneSpaced(s string) string {
	if !strings.Contains(s, "  ") && !strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

// subjectEdges appends where in a token a subject can start and end, in order.
func subjectEdges(starts, ends []int, s string, t span) (_, _ []int) {
	if spacelessText(s[t.start:t.end]) {
		for i, r := range s[t.start:t.end] {
			starts, ends = append(starts, t.start+i), append(ends, t.start+i+utf8.RuneLen(r))
		}
		return starts, ends
	}
	starts, ends = append(starts, t.start, elided(s, t)), append(ends, suffixed(s, t), t.end)
	// "Acme, Inc.", "Acme (UK)" and "Wendy's" end after their token.
	for _, tail := range [...]string{".", ")", "!", "'s", "’s"} {
		if strings.HasPrefix(s[t.end:], tail) {
			ends = append(ends, t.end+len(tail))
		}
	}
	return slices.Compact(starts), slices.Compact(ends)
}

// elided returns where the name starts in "d'Acme", or else where the token does.
func elided(s string, t span) int {
	if m, ok := elisions().at(s[:t.end], t.start); ok && m.end < t.end {
		return m.end
	}
	return t.start
}

// suffixed returns where the name ends in "Acme'ye", or else where the token does.
func suffixed(s string, t span) int {
	i := strings.LastIndexAny(s[t.start:t.end], "'’")
	if i < 2 || elided(s, t) > t.start+i {
		return t.end
	}
	if ending := strings.TrimLeft(s[t.start+i:t.end], "'’"); strings.ContainsFunc(ending, func(r rune) bool { return !unicode.IsLower(r) }) {
		return t.end
	}
	return t.start + i
}
