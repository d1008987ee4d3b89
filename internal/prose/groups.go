package prose

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"
)

// IBANs, phone numbers and amounts are often written in groups with spaces between.
var (
	ibanGroups   = regexp.MustCompile(`^[A-Za-z]{2}\d\d(?:[ \x{a0}][A-Za-z0-9]{4}\b){2,7}(?:[ \x{a0}][A-Za-z0-9]{1,3}\b)?`)
	amountGroups = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:[ \x{a0}\x{202f}\x{2009}]\d{3}\b)+(?:[.,]\d\d?\b)?`)
	phoneGroups  = regexp.MustCompile(`^(?:(?:\+\d|0|\(\d+\) ?\d)\d*(?:(?:[ \x{a0}.-]| ?\(\d+\) ?)\d+)*|\d{3} \d{3}[ -]\d{4})\b`)
)

const longestGroups = 64

// joinGroups extends a token over the groups that follow it, if they make one value.
func joinGroups(s string, t span) span {
	text := s[t.start:t.end]
	if t.end+1 >= len(s) || !isDigit(text[len(text)-1]) {
		return t
	}
	after := strings.TrimLeft(s[t.end:min(t.end+4, len(s))], " \u00a0\u202f\u2009()")
	if after == "" || t.end < t.next {
		return t
	}
	window := s[t.start:min(t.start+longestGroups, len(s))]
	switch {
	case len(text) == 4 && isLetter(text[0]):
		return extend(s, t, t.start, ibanLength(window))
	case !isDigit(after[0]):
		return t
	}
	if m := amountGroups.FindString(window); m != "" {
		// With plain spaces it could be two numbers, unless something marks it as money.
		if hasMark(s, t.start, t.start+len(m)) || !strings.Contains(m, " ") || strings.Contains(m, ",") {
			return extend(s, t, t.start, len(m))
		}
	}
	start := t.start
	if start > 0 && s[start-1] == '(' && s[t.end] == ')' {
		start--
	}
	if m := phoneGroups.FindString(s[start : t.start+len(window)]); phoneKey(m) != "" {
		return extend(s, t, start, len(m))
	}
	return t
}

// extend returns the longer token s[start:start+n], or t if that would cut another token.
func extend(s string, t span, start, n int) span {
	end := start + n
	if end <= t.end {
		return t
	}
	last := end - 1
	if trim(s, last, chunkEnd(s, last)).end != end {
		return t
	}
	return span{start, end, end}
}

// ibanLength finds where a spaced IBAN ends: where its check digits are right, or
// failing that before the first group that reads as a word.
func ibanLength(window string) int {
	match := ibanGroups.FindString(window)
	checked, plausible, wordSeen := 0, 0, false
	for end := 4; end < len(match); {
		_, size := utf8.DecodeRuneInString(match[end:])
		group := match[end+size : min(end+size+4, len(match))]
		end += size + len(group)
		wordSeen = wordSeen || countDigits(group) == 0 && group != strings.ToUpper(group)
		key := ibanKey(match[:end])
		if key != "" && ibanChecks(string(key[1:])) {
			checked = end
		}
		if key != "" && !wordSeen {
			plausible = end
		}
	}
	return cmp.Or(checked, plausible)
}

func ibanChecks(iban string) bool {
	rest := 0
	for _, b := range []byte(iban[4:] + iban[:4]) {
		if isDigit(b) {
			rest = (rest*10 + int(b-'0')) % 97
		} else {
			rest = (rest*100 + int(b-'A') + 10) % 97
		}
	}
	return rest == 1
}

// ibanKey checks the form alone: a wrong check digit is the bank's to refuse.
func ibanKey(text string) Key {
	if len(text) < 15 || len(text) > longestGroups || !isLetter(text[0]) || !isLetter(text[1]) || !allDigits(text[2:4]) {
		return ""
	}
	key := append(make([]byte, 0, longestGroups+1), classIBAN...)
	for _, b := range []byte(strings.ReplaceAll(text, "\u00a0", " ")) {
		switch {
		case isDigit(b):
			key = append(key, b)
		case isLetter(b):
			key = append(key, b&^0x20)
		case b != ' ':
			return ""
		}
	}
	if n := len(key) - 1; n < 15 || n > 34 {
		return ""
	}
	return Key(key)
}

func phoneKey(text string) Key {
	if len(text) < 7 || len(text) > longestGroups || !isDigit(text[len(text)-1]) {
		return ""
	}
	key := append(make([]byte, 0, longestGroups+1), classPhone...)
	for i, r := range text {
		switch {
		case '0' <= r && r <= '9', r == '+' && i == 0:
			key = append(key, byte(r))
		case r == '(', i > 0 && strings.ContainsRune(" \u00a0.-)", r):
		default:
			return ""
		}
	}
	if n := countDigits(text); n < 7 || n > 15 {
		return ""
	}
	return Key(key)
}
