package glyph

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Lower changes letter case and nothing else: the Kelvin sign does not become k.
// It keeps every character's offset.
func Lower(s string) string {
	if IsASCII(s) {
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

// Undisguise drops invisible characters and makes width and style variants plain, as a browser would.
func Undisguise(s string) string {
	s = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, s)
	if IsASCII(s) {
		return s
	}
	// Browsers take the ideographic full stop for a dot, too.
	runes := []rune(norm.NFKC.String(s))
	for i := 1; i < len(runes)-1; i++ {
		if runes[i] == '。' && ClassOf(runes[i-1]) == Word && ClassOf(runes[i+1]) == Word {
			runes[i] = '.'
		}
	}
	return string(runes)
}

// Unmask also drops accents, and replaces each character by the one it looks like.
func Unmask(s string) string {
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
	for _, r := range norm.NFD.String(Undisguise(word)) {
		switch {
		case r < utf8.RuneSelf || ClassOf(r) == Ideograph:
			out.WriteRune(r)
		case !unicode.Is(unicode.Mn, r):
			out.WriteString(lookalike(r))
		}
	}
}

//go:generate go run generate.go

// Each line has a character and then the ones that it looks like, in hexadecimal.
//
//go:embed lookalikes.txt
var lookalikeTable string

var lookalikes = sync.OnceValue(func() map[rune]string {
	table := map[rune]string{}
	_, lines, _ := strings.Cut(lookalikeTable, "\n")
	for line := range strings.Lines(lines) {
		var runes []rune
		for hex := range strings.FieldsSeq(line) {
			r, _ := strconv.ParseInt(hex, 16, 32) // generated, so it cannot fail
			runes = append(runes, rune(r))
		}
		table[runes[0]] = string(runes[1:])
	}
	return table
})

func lookalike(r rune) string {
	if like, ok := lookalikes()[r]; ok {
		return like
	}
	return string(r)
}

// skeleton keeps accents, and replaces each character by the one it looks like.
func skeleton(s string) string {
	var out strings.Builder
	for _, r := range norm.NFD.String(s) {
		out.WriteString(lookalike(r))
	}
	return out.String()
}
