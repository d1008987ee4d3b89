package prose

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// lower changes letter case and nothing else: the Kelvin sign does not become k.
// It keeps every character's offset.
func lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	out := []byte(s)
	for i, r := range s {
		l := unicode.ToLower(r)
		if r == 'ς' {
			l = 'σ'
		} else if unicode.ToUpper(l) != r {
			continue
		}
		if l != r && utf8.RuneLen(l) == utf8.RuneLen(r) {
			utf8.EncodeRune(out[i:], l)
		}
	}
	return string(out)
}

func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	return unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// undisguise drops invisible characters and makes width and style variants plain, as a browser would.
func undisguise(s string) string {
	s = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, s)
	if isASCII(s) {
		return s
	}
	// Browsers take the ideographic full stop for a dot, too.
	runes := []rune(norm.NFKC.String(s))
	for i := 1; i < len(runes)-1; i++ {
		if runes[i] == '。' && roleOf(runes[i-1]) == word && roleOf(runes[i+1]) == word {
			runes[i] = '.'
		}
	}
	return string(runes)
}

// unmask also drops accents, and replaces each character by the one it looks like.
func unmask(s string) string {
	if plain(s) {
		return s
	}
	// Word by word, so that one accent does not send a whole page the slow way.
	var out strings.Builder
	out.Grow(len(s))
	for word := range strings.SplitAfterSeq(s, " ") {
		if plain(word) {
			out.WriteString(word)
		} else {
			unmaskWord(&out, word)
		}
	}
	return out.String()
}

// plain reports whether s is ASCII with nothing invisible.
func plain(s string) bool {
	for i := range len(s) {
		if b := s[i]; b >= 0x7f || b < ' ' && invisible(rune(b)) {
			return false
		}
	}
	return true
}

func unmaskWord(out *strings.Builder, word string) {
	for _, r := range norm.NFD.String(undisguise(word)) {
		switch {
		case r < utf8.RuneSelf || roleOf(r) == ideograph:
			out.WriteRune(r)
		case !unicode.Is(unicode.Mn, r):
			out.WriteString(confusables.Skeleton(string(r)))
		}
	}
}

// appendFolded reduces text to how it looks, whatever its letter case.
func appendFolded(out []byte, s string) []byte {
	if !plain(s) {
		s = lower(unmask(lower(s)))
	}
	for i := range len(s) {
		b := s[i]
		if isLetter(b) {
			b |= 0x20
		}
		switch b {
		case '0':
			out = append(out, 'o')
		case '1', 'i':
			out = append(out, 'l')
		case 'm':
			out = append(out, 'r', 'n')
		default:
			out = append(out, b)
		}
	}
	return out
}

func foldKey(s string) Key {
	var buffer [64]byte
	return Key(appendFolded(append(buffer[:0], classFolded...), s))
}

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
	latin := !isASCII(word) && (isASCII(unmask(word)) || strings.ContainsFunc(word, func(r rune) bool {
		return r < utf8.RuneSelf && isLetter(byte(r))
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
	return unicode.Is(unicode.Mn, r) || roleOf(r) != hard && isASCII(confusables.Skeleton(norm.NFKC.String(string(r))))
}
