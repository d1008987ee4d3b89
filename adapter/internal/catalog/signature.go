package catalog

import (
	"hash/maphash"
	"strings"
)

// A signature is a Bloom filter of a folded text's words. With it, the search for a
// value's first sighting passes over most of a user's memories unread.
type signature [4]uint64

var seed = maphash.MakeSeed()

func inWord(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

func sign(text string) (s signature) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
		h := maphash.String(seed, word)
		for _, bit := range [...]uint8{uint8(h), uint8(h >> 8), uint8(h >> 16)} {
			s[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

// mayName reports whether a memory could have all the words of a value. One that is not loaded could.
func (c *content) mayName(value signature) bool {
	for i, bits := range value {
		if c.words[i]&bits != bits {
			return c.point != ""
		}
	}
	return true
}
