package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// datelike matches dates, times, ordinals, percentages and quarters, which have digits and identify nothing.
var datelike = regexp.MustCompile(`(?i)^(?:(?:19|20)\d\d[-/.][01]?\d(?:[-/.][0-3]?\d(?:T[\d:.+-]+Z?)?)?` +
	`|[0-3]?\d[-/.][0-3]?\d(?:[-/.](?:19|20)?\d\d)?|[01]?\d[-/.](?:19|20)\d\d|(?:19|20)\d\d[-/](?:19|20)?\d\d` +
	`|[0-3]?\d-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?:-\d{2,4})?` +
	`|[0-2]?\d(?::[0-5]\d){1,2}(?:[ap]\.?m)?|[01]?\d(?:\.[0-5]\d)?[ap]\.?m|[0-2]?\dh(?:[0-5]\d)?` +
	`|\d{1,3}(?:st|nd|rd|th|er|e|ème|º|ª)|[\d.,]+%|[QH][1-4]|FY\d\d(?:\d\d)?|\d{1,3}(?-i:-[a-z]{3,})+)$`)

// isIdentifier reports whether a token is an address, a link, or a code: no number that
// could be an amount, no date, and no word with a hyphen.
func isIdentifier(token string) bool {
	if strings.ContainsAny(token, ".:") && (emailKey(token) != "" || isValidLink(token)) {
		return true
	}
	if strings.ContainsFunc(token, unicode.IsDigit) {
		return !shortNumber(token) && !datelike.MatchString(token)
	}
	// "ACME-AP" is a code, and "follow-up", "Jean-Luc" and "E-Mail" are words.
	return strings.Contains(token, "_") || strings.Contains(token, "-") && strings.ContainsFunc(token, unicode.IsUpper) && !strings.ContainsFunc(token, unicode.IsLower)
}

func hasIdentifier(text string) bool {
	for t := range tokens(text) {
		if isIdentifier(text[t.start:t.end]) {
			return true
		}
	}
	return false
}

// Identifiers returns the exact keys of a text's different identifiers, apart from
// amounts, dates, hyphenated words, and those that have a Role.
func Identifiers(text string) []Key {
	var keys []Key
	seen, marked := map[string]bool{}, roles(text)
	hasMark := slices.ContainsFunc(Amounts(text), func(s Sum) bool { return s.Mark != "" })
	for p := range pieces(text) {
		token := text[p.start:p.end]
		isAmount := p.isSum && (p.sum.Mark != "" || !allDigits(token) && !hasMark || p.scaled)
		if !isAmount && marked[p.start] == Unmarked && !seen[token] && isIdentifier(token) {
			seen[token], keys = true, append(keys, Key(classExact+token))
		}
	}
	return keys
}

// Identifier reports whether v is one token that is an address, a link or a code.
func (v Value) Identifier() bool {
	return v.Valid() && !v.Key.IsAmount() && (v.Kind == provenance.IBAN || v.Kind == provenance.Phone || v.Token() && isIdentifier(v.Raw))
}

// PlainWords reports whether v has no identifier in it.
func (v Value) PlainWords() bool { return !hasIdentifier(v.Raw) && !hasIdentifier(glyph.Unmask(v.Raw)) }
