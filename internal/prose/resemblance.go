package prose

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/glyph"
)

// Resemblances yields the Fold of all that a text could be taken to name, and
// whether it is an identifier or an amount. Use it only to restrict.
func Resemblances(text string) iter.Seq2[Key, bool] {
	return func(yield func(Key, bool) bool) {
		for _, reading := range readings(text) {
			for _, reading := range slices.Compact([]string{reading, glyph.Unmask(reading)}) {
				if !resemble(reading, yield) {
					return
				}
			}
		}
	}
}

func resemble(text string, yield func(Key, bool) bool) bool {
	var mentions []Mention
	var run groupRun
	for p := range pieces(text) {
		token := text[p.start:p.end]
		mentions = run.add(mentions[:0], text, p)
		for _, value := range p.readings(token) {
			if value != "" {
				mentions = append(mentions, Mention{Fold: AmountKey(value), Lasting: true})
			}
		}
		if !shortNumber(token) {
			mentions = appendMentions(mentions, token, folds)
		}
		for _, m := range mentions {
			if !yield(m.Fold, m.Lasting) {
				return false
			}
		}
	}
	for _, m := range run.end(mentions[:0], text) {
		if !yield(m.Fold, m.Lasting) {
			return false
		}
	}
	return true
}

// readings returns the amounts that a piece could be taken for, with no sign. Some are empty.
func (p piece) readings(token string) [4]string {
	n, _ := readNumber(token)
	values := [4]string{p.sum.Value, n.value, n.whole, n.fraction}
	for i, value := range values {
		if values[i] = strings.TrimPrefix(value, "-"); i > 0 && values[i] == values[0] {
			values[i] = ""
		}
	}
	return values
}

// A groupRun gathers tokens that could be one identifier written in groups, such as "SINK 77" and "5501 2345 67".
type groupRun struct {
	lead   span   // the word before the groups, if it could be their start
	groups []span // tokens that have a digit or no small letter
}

const mostGroups = 34 // an IBAN, letter by letter

// add takes the next token, and appends the folds of the run that it ends.
func (r *groupRun) add(all []Mention, s string, p piece) []Mention {
	token := s[p.start:p.end]
	isGroup := p.sum.Mark == "" && len(token) <= longestGroups && !spacelessText(token) && !strings.ContainsAny(token, "@:%") &&
		(strings.ContainsFunc(token, unicode.IsDigit) || !strings.ContainsFunc(token, unicode.IsLower) && strings.ContainsFunc(token, unicode.IsUpper))
	last := r.lead
	if n := len(r.groups); n > 0 {
		last = r.groups[n-1]
	}
	gap := s[last.end:p.start]
	if !isGroup || len(gap) > 5 || strings.ContainsAny(gap, "\n,;:|") || strings.HasPrefix(gap, ". ") || len(r.groups) == mostGroups {
		all = r.end(all, s)
		r.lead = span{end: p.end}
	}
	if isGroup {
		r.groups = append(r.groups, p.span)
	} else if p.sum.Mark == "" && wordEnd(s, p.start) == p.end {
		r.lead = p.span
	}
	return all
}

// end appends the run as a whole, and with a word more or less at either end. Each costs the ledger a row, so it tries no other parts.
func (r *groupRun) end(all []Mention, s string) []Mention {
	groups := r.groups
	r.groups = r.groups[:0]
	add := func(from, to span) {
		if text := s[from.start:max(from.start, to.end)]; from.start < to.start && strings.ContainsFunc(text, unicode.IsDigit) {
			all = append(all, Mention{Fold: foldKey(text), Lasting: true})
		}
	}
	if len(groups) == 0 {
		return all
	}
	isWord := func(t span) bool { return wordEnd(s, t.start) == t.end }
	first, last := groups[0], groups[len(groups)-1]
	add(first, last)
	if len(groups) > 2 && isWord(first) {
		add(groups[1], last)
	}
	if len(groups) > 2 && isWord(last) {
		add(first, groups[len(groups)-2])
	}
	if lead := s[r.lead.start:r.lead.end]; r.lead.next > 0 && len(lead) > 2 && isDigit(s[first.start]) && last.end-first.start > 1 &&
		commonWords().is(lead) == nil && months().is(lead) == nil {
		add(r.lead, last)
	}
	return all
}
