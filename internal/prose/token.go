package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A span is a token's place in a text. A token is never cut, so that prose which
// names ACME-AP-7 does not name ACME-AP.
type span struct {
	start, end int
	next       int // where to look for the following token
}

func tokens(s string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for t, ok := nextToken(s, 0); ok && yield(t); t, ok = nextToken(s, t.next) {
		}
	}
}

// nextToken returns the first token at or after i.
func nextToken(s string, i int) (span, bool) {
	for i < len(s) {
		end := chunkEnd(s, i)
		if end == i {
			_, size := utf8.DecodeRuneInString(s[i:])
			i += size
			continue
		}
		t := trim(s, i, end)
		if t.start == t.end {
			i = end
			continue
		}
		if n := labelLength(s[t.start:t.end]); n > 0 {
			return span{t.start, t.start + n, t.start + n + 1}, true
		}
		return joinGroups(s, t), true
	}
	return span{}, false
}

type role uint8

const (
	joiner    role = iota // part of a token when inside one
	word                  // a letter, digit, mark or invisible character
	ideograph             // a letter of a script that needs no space before a foreign word
	soft                  // ends a token, except in a link's path
	money                 // ends a token next to a digit
	hard                  // ends a token
)

var asciiRoles = func() (roles [utf8.RuneSelf]role) {
	for b := range byte(utf8.RuneSelf) {
		switch {
		case isDigit(b) || isLetter(b):
			roles[b] = word
		case unicode.IsSpace(rune(b)) || strings.IndexByte("\"<>[]{}|`", b) >= 0:
			roles[b] = hard
		case unicode.IsControl(rune(b)):
			roles[b] = word
		case strings.IndexByte("(),;*", b) >= 0:
			roles[b] = soft
		}
	}
	roles['$'] = money
	return roles
}()

var spacelessScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func roleOf(r rune) role {
	switch {
	case r < utf8.RuneSelf:
		return asciiRoles[r]
	case r == 'ー' || r >= 0xE00 && unicode.In(r, spacelessScripts...):
		return ideograph
	case unicode.IsSpace(r):
		return hard
	case strings.ContainsRune("‘’‐‑‒−·․．＠／－＿", r): // they look like ASCII joiners
		return joiner
	case unicode.Is(unicode.Sc, r):
		return money
	case r != utf8.RuneError && unicode.In(r, unicode.P, unicode.S):
		return hard
	}
	return word
}

func isWord(r rune) bool { role := roleOf(r); return role == word || role == ideograph }

func spacelessText(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return roleOf(r) == ideograph && !strings.ContainsFunc(s, func(r rune) bool { return roleOf(r) != ideograph })
}

// chunkEnd returns the end of the characters from i that nothing separates.
func chunkEnd(s string, i int) int {
	var dotted, inPath bool
	previous := hard
	for at, r := range s[i:] {
		at += i
		current := roleOf(r)
		switch current {
		case hard:
			return at
		case word, ideograph:
			if previous != current && (previous == word || previous == ideograph) {
				return at
			}
		case joiner:
			dotted = dotted || r == '.'
			inPath = inPath || dotted && (r == '/' || r == '?')
		case soft, money:
			before := at > 0 && isDigit(s[at-1])
			after := at+utf8.RuneLen(r) < len(s) && isDigit(s[at+utf8.RuneLen(r)])
			inside := inPath || r == ',' && before && after || current == money && !before && !after
			if !inside || at == i {
				return at
			}
		}
		previous = current
	}
	return len(s)
}

// trim drops the punctuation round a chunk.
func trim(s string, start, end int) span {
	t := span{start, end, end}
	for t.start < t.end {
		r, size := utf8.DecodeRuneInString(s[t.start:t.end])
		if isWord(r) || leads(s[t.start:t.end], r, size, t.start > start) {
			break
		}
		t.start += size
	}
	emphasis := t.start > start && s[t.start-1] == '_'
	for t.start < t.end {
		text := s[t.start:t.end]
		r, size := utf8.DecodeLastRuneInString(text)
		if isWord(r) || strings.ContainsRune("/=+%", r) || r == '_' && !emphasis ||
			r == ')' && s[t.end-2] != ')' && len(text) < 4096 && strings.Count(text, "(") >= strings.Count(text, ")") {
			break
		}
		t.end -= size
	}
	if text := s[t.start:t.end]; strings.HasSuffix(text, "'s") {
		t.end -= len("'s")
	} else if strings.HasSuffix(text, "’s") {
		t.end -= len("’s")
	}
	return t
}

// leads reports whether the punctuation r, which starts text, belongs to the token.
func leads(text string, r rune, size int, afterPunctuation bool) bool {
	rest := text[size:]
	if rest == "" {
		return false
	}
	switch r {
	case '/', '\\':
		return true
	case '+', '-', '−':
		return isDigit(rest[0])
	case '~':
		return rest[0] == '/'
	case '.':
		return !afterPunctuation && (rest[0] != '.' || strings.HasPrefix(rest, "./"))
	case '_':
		return !afterPunctuation && !strings.HasSuffix(strings.TrimRight(rest, ".!?:"), "_")
	}
	return false
}

// labelLength returns the length of the word in "word:value" or "word=value", or 0.
func labelLength(text string) int {
	for i, r := range text {
		if unicode.IsLetter(r) {
			continue
		}
		rest := text[min(i+1, len(text)):]
		if i < 2 || r != ':' && r != '=' || rest == "" || rest[0] == '/' {
			return 0
		}
		if scheme, _, isLink := strings.Cut(rest, "://"); isLink {
			rest = scheme
		}
		if strings.ContainsAny(rest, ":=") {
			return 0
		}
		return i
	}
	return 0
}
