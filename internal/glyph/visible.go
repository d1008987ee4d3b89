package glyph

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Visible returns text as one line that is safe to print. Control and invisible
// characters, and letters that pass for Latin ones in a word that could be read as
// Latin, are written as escapes such as \u{430}.
func Visible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		n := strings.IndexAny(text, " \"") + 1
		if n == 0 {
			n = len(text)
		}
		writeVisible(&out, text[:n])
		text = text[n:]
	}
	return out.String()
}

func writeVisible(out *strings.Builder, word string) {
	latin := !IsASCII(word) && (IsASCII(Unmask(word)) || strings.ContainsFunc(word, func(r rune) bool {
		return r < utf8.RuneSelf && unicode.IsLetter(r)
	}))
	for i, r := range word {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case r == utf8.RuneError && !strings.HasPrefix(word[i:], "\ufffd"):
			fmt.Fprintf(out, `\x%02x`, word[i])
		case invisible(r) || !unicode.IsPrint(r) || latin && r >= utf8.RuneSelf && passesForASCII(r):
			fmt.Fprintf(out, `\u{%x}`, r)
		default:
			out.WriteRune(r)
		}
	}
}

// passesForASCII is false for letters such as é, whose accent shows.
func passesForASCII(r rune) bool {
	return unicode.Is(unicode.Mn, r) || ClassOf(r) != Hard && IsASCII(skeleton(norm.NFKC.String(string(r))))
}
