package wordindex

import (
	"hash/maphash"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Wording is equal for texts that differ only in their last mark or, if they are short, in spacing and letter case.
type Wording uint64

// The seed is secret, so nobody can make two texts collide.
var seed = maphash.MakeSeed()

// WordingOf runs for every hit of every search, so it does not allocate.
func WordingOf(text string) Wording {
	var buffer [512]byte
	if text = strings.TrimRight(strings.TrimSpace(text), ".!。！"); len(text) > len(buffer) {
		return Wording(maphash.String(seed, text))
	}
	folded := buffer[:0]
	for i, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		case 'A' <= r && r <= 'Z':
			folded = append(folded, byte(r)+'a'-'A')
		case r > ' ':
			folded = append(folded, byte(r))
		case i == 0 || text[i-1] > ' ':
			folded = append(folded, ' ')
		}
	}
	return Wording(maphash.Bytes(seed, folded))
}
