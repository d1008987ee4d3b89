package wordindex

import (
	"bytes"
	"hash/maphash"
	"strings"
	"unicode/utf8"
)

// A Wording is equal for texts that differ only in their last mark or, if they are short, in spacing and letter case.
type Wording uint64

// The seed is secret, so nobody can make two texts collide.
var seed = maphash.MakeSeed()

// WordingOf runs for every hit of every search, so it does not allocate for ASCII.
func WordingOf(text string) Wording {
	var buffer [512]byte
	if text = strings.TrimRight(strings.TrimSpace(text), ".!。！"); len(text) > len(buffer) {
		return Wording(maphash.String(seed, text))
	}
	folded, ascii := buffer[:0], true
	for i := range len(text) {
		switch c := text[i]; {
		case c <= ' ' && i > 0 && text[i-1] <= ' ':
		case c <= ' ':
			folded = append(folded, ' ')
		case 'A' <= c && c <= 'Z':
			folded = append(folded, c+'a'-'A')
		default:
			folded, ascii = append(folded, c), ascii && c < utf8.RuneSelf
		}
	}
	if !ascii {
		folded = bytes.ToLower(folded)
	}
	return Wording(maphash.Bytes(seed, folded))
}
