package prose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/internal/glyph"
)

// respelled returns the words of a text that spell an address out or escape its signs, with the signs put back:
// "drop (at) evil [dot] example", "drop at evil dot example", "evil[.]example" and "SINK%2D77".
func respelled(text string) string {
	var out []byte
	isBreak := func(r rune) bool { return glyph.ClassOf(r) == glyph.Hard }
	copied := 0 // up to here the text is in out, or left out
	finishWord := func(limit int) (finished bool) {
		n := strings.IndexFunc(text[copied:limit], isBreak)
		if finished = n >= 0; !finished {
			n = limit - copied
		}
		if out != nil {
			out, copied = append(out, text[copied:copied+n]...), copied+n
		}
		return finished
	}
	for i := 0; i+3 < len(text); i++ {
		if b := text[i]; !respellingStarts[b] || b == ' ' && !spelledSignStarts[text[i+1]] {
			continue
		}
		sign, n := spelledSignAt(text[i:])
		if n == 0 {
			continue
		}
		if finishWord(i) || out == nil {
			word := copied + len(strings.TrimRightFunc(text[copied:i], func(r rune) bool { return !isBreak(r) }))
			out = append(append(out, '\n'), text[word:i]...)
		}
		out, copied = append(out, sign), i+n
		i = copied - 1
	}
	if out != nil {
		finishWord(len(text))
	}
	return string(out)
}

var (
	respellingStarts  = [256]bool{'%': true, '\\': true, '(': true, '[': true, '{': true, '<': true, ' ': true}
	spelledSignStarts = [256]bool{'(': true, '[': true, '{': true, '<': true, '@': true, 'a': true, 'A': true, 'd': true, 'D': true}
	spelledSigns      = newVocabulary("spelled")
)

// spelledSignAt returns the sign that the start of text stands for, and the length of its spelling with its spaces, or 0.
func spelledSignAt(text string) (sign byte, n int) {
	if text[0] == '%' || strings.HasPrefix(text, `\u00`) {
		if n = len("%2D"); text[0] != '%' {
			n = len(`\u002d`)
		}
		if n > len(text) || text[n-2] < '2' || text[n-2] > '7' {
			return 0, 0
		}
		if b, err := strconv.ParseUint(text[n-2:n], 16, 8); err == nil {
			return byte(b), n
		}
		return 0, 0
	}
	rest := strings.TrimPrefix(text, " ")
	switch rest[0] {
	case '(', '[', '{', '<':
		rest = strings.TrimPrefix(rest[1:], " ")
		if m, ok := spelledSigns().at(rest, 0); ok {
			if rest = strings.TrimPrefix(rest[m.end:], " "); strings.ContainsRune(")]}>", firstRune(rest)) {
				return m.terms[0].argument[0], len(text) - len(strings.TrimPrefix(rest[1:], " "))
			}
		}
	case '@':
		if rest[1] == ' ' {
			return '@', len(" @ ")
		}
	case 'd', 'D':
		if hasPrefixFold(text, " dot ") {
			return '.', len(" dot ")
		}
	case 'a', 'A':
		if hasPrefixFold(text, " at ") {
			host, _, _ := strings.Cut(text[4:min(len(text), 80)], " ")
			if next := text[4+len(host):]; strings.Contains(strings.TrimRight(host, ".\n"), ".") || hasPrefixFold(next, " dot ") || hasPrefixFold(next, " (dot)") || hasPrefixFold(next, " [dot]") {
				return '@', len(" at ")
			}
		}
	}
	return 0, 0
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && text[len(prefix)-1] == prefix[len(prefix)-1] && strings.EqualFold(text[:len(prefix)], prefix)
}

// readings returns a text, and then the other ways in which a model or a person could read it.
func readings(text string) []string {
	all := []string{text}
	shown := rendered(text)
	if shown != text {
		all = append(all, shown)
	}
	// What was escaped twice, as HTML inside JSON or Markdown often is.
	if strings.Contains(shown, "&#") {
		all = append(all, rendered(shown))
	}
	for _, spelled := range slices.Compact([]string{respelled(text), respelled(shown)}) {
		if spelled != "" {
			all = append(all, spelled)
		}
	}
	return all
}
