package prose

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// A Passage is a text made ready to be searched for phrases: values such as
// "Air France", which are more than one token or have punctuation at an end.
type Passage struct {
	text    string
	reduced string // in lower case
}

// NewPassage prepares a text.
func NewPassage(text string) Passage { return Passage{text: text, reduced: glyph.Lower(text)} }

// Names reports whether the passage has the phrase v, with no token cut at either end.
func (p Passage) Names(v Value) bool {
	if !v.Phrase() {
		return false
	}
	for range p.places(v, false) {
		return true
	}
	return false
}

// Find returns where a subject or phrase stands. Words may also stand beside an apostrophe.
func (p Passage) Find(v Value) [][2]int {
	var found [][2]int
	words := v.Valid() && v.Key[:1] == classCaseless
	spellings := []string{string(v.Key)}
	if words {
		spellings = apostrophes(string(v.Key))
	}
	for _, spelling := range spellings {
		v.Key = Key(spelling)
		for start, end := range p.places(v, words) {
			found = append(found, [2]int{start, end})
		}
	}
	return found
}

// places yields where v stands, and as a subject also where it stands beside an apostrophe.
func (p Passage) places(v Value, subject bool) iter.Seq2[int, int] {
	text, haystack, phrase := p.text, p.text, v.Raw
	switch {
	case !v.Valid():
		phrase = ""
	case v.Key[:1] == classCaseless:
		haystack, phrase = p.reduced, string(v.Key[1:])
	}
	return func(yield func(int, int) bool) {
		starts, ends := cursor{text: text}, cursor{text: text}
		for at := 0; phrase != ""; at++ {
			i := strings.Index(haystack[at:], phrase)
			if i < 0 {
				break
			}
			at += i
			end := at + len(phrase)
			if (!starts.cuts(at) || subject && elided(text, starts.token) == at) &&
				(!ends.cuts(end) || subject && suffixed(text, ends.token) == end) && !yield(at, end) {
				return
			}
		}
	}
}

// A cursor walks a text's tokens once, for offsets that only grow.
type cursor struct {
	text  string
	token span
}

// cuts reports whether an offset falls inside a token. Between ideographs it does not.
func (c *cursor) cuts(offset int) bool {
	for c.token.end <= offset {
		var ok bool
		if c.token, ok = nextToken(c.text, c.token.next); !ok {
			c.token = span{len(c.text) + 1, len(c.text) + 1, len(c.text)}
		}
	}
	if offset <= c.token.start {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(c.text[:offset])
	after, _ := utf8.DecodeRuneInString(c.text[offset:])
	return glyph.ClassOf(before) != glyph.Ideograph || glyph.ClassOf(after) != glyph.Ideograph
}
