package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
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

func isWord(r rune) bool {
	role := glyph.ClassOf(r)
	return role == glyph.Word || role == glyph.Ideograph
}

func spacelessText(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return glyph.ClassOf(r) == glyph.Ideograph && !strings.ContainsFunc(s, func(r rune) bool { return glyph.ClassOf(r) != glyph.Ideograph })
}

// chunkEnd returns the end of the characters from i that nothing separates.
func chunkEnd(s string, i int) int {
	var dotted, inPath bool
	previous := glyph.Hard
	for at, r := range s[i:] {
		at += i
		current := glyph.ClassOf(r)
		switch current {
		case glyph.Hard:
			return at
		case glyph.Word, glyph.Ideograph:
			if previous != current && (previous == glyph.Word || previous == glyph.Ideograph) {
				return at
			}
		case glyph.Joiner:
			dotted = dotted || r == '.'
			inPath = inPath || dotted && (r == '/' || r == '?')
		case glyph.Soft, glyph.Money:
			before := at > 0 && isDigit(s[at-1])
			after := at+utf8.RuneLen(r) < len(s) && isDigit(s[at+utf8.RuneLen(r)])
			inside := inPath || r == ',' && before && after || current == glyph.Money && !before && !after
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
	if isBare(s[start:end]) || wordEnd(s[:end], start) == end {
		return t
	}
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
	} else if i := max(strings.LastIndexByte(text, '\''), strings.LastIndex(text, "’")); i > 0 && isCaseEnding(text[:i], strings.TrimLeft(text[i:], "'’")) {
		t.end = t.start + i
	}
	return t
}

// isBare reports whether a chunk is ASCII with nothing to trim, as most are.
func isBare(chunk string) bool {
	for i := range len(chunk) {
		if b := chunk[i]; !isLetter(b) && !isDigit(b) && (i == 0 || i == len(chunk)-1 || b == '\'' || b >= utf8.RuneSelf) {
			return false
		}
	}
	return true
}

// isCaseEnding reports whether letters after an apostrophe are the grammar of a number or an address, as in Turkish "ACME-7'ye".
func isCaseEnding(stem, ending string) bool {
	return ending != "" && !strings.ContainsFunc(ending, func(r rune) bool { return !unicode.IsLower(r) }) &&
		!strings.Contains(stem, "/") && (isDigit(stem[len(stem)-1]) || strings.Contains(stem, "@"))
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
