package prose

import (
	"strings"
	"unicode/utf8"
)

// A Passage is a text made ready to be searched for phrases: values such as
// "Air France", which are more than one token or have punctuation at an end.
type Passage struct {
	text    string
	reduced string // in lower case, or folded
	folded  bool
}

// NewPassage prepares a text for exact search.
func NewPassage(text string) Passage { return Passage{text: text, reduced: lower(text)} }

// NewFoldedPassage prepares a text for a search that also finds look-alikes. Use it only to restrict.
func NewFoldedPassage(text string) Passage {
	reduced := string(appendFolded(make([]byte, 0, len(text)+len(text)/16), text))
	if !isASCII(text) {
		// A capital can pass for a Latin one when its small letter does not.
		reduced = string(appendFolded([]byte(reduced+"\n"), unmask(text)))
	}
	return Passage{reduced: reduced, folded: true}
}

// String returns the text of a passage made for exact search.
func (p Passage) String() string { return p.text }

// Names reports whether the passage has the phrase v, with no token cut at either end.
func (p Passage) Names(v Value) bool {
	switch {
	case !v.Phrase():
		return false
	case p.folded:
		return hasPhrase(p.reduced, p.reduced, string(v.Fold[1:]))
	case v.Key[:1] == classCaseless:
		return hasPhrase(p.text, p.reduced, string(v.Key[1:]))
	}
	return hasPhrase(p.text, p.text, v.Raw)
}

// hasPhrase searches in haystack, whose offsets are those of text.
func hasPhrase(text, haystack, phrase string) bool {
	starts, ends := cursor{text: text}, cursor{text: text}
	for at := 0; phrase != ""; at++ {
		i := strings.Index(haystack[at:], phrase)
		if i < 0 {
			break
		}
		at += i
		if !starts.cuts(at) && !ends.cuts(at+len(phrase)) {
			return true
		}
	}
	return false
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
	return roleOf(before) != ideograph || roleOf(after) != ideograph
}

// MaxSubjectWords is the most words that a subject can have and still be named.
const MaxSubjectWords = 6

// Subject reads what a fact is about. It is not valid if it is blank or too long.
func Subject(text string) Value {
	words := strings.Fields(text)
	if len(words) > MaxSubjectWords {
		return Value{}
	}
	return Parse("name:subject", strings.Join(words, " "))
}

// Subjects returns the keys of the subjects that a text's first tokens could name.
func Subjects(text string, first int) []Key {
	var keys []Key
	var recent []span
	small := lower(text)
	for t := range tokens(text) {
		if first--; first < 0 {
			break
		}
		recent = append(recent, t)
		for _, from := range recent[max(0, len(recent)-MaxSubjectWords):] {
			keys = append(keys, Key(classCaseless+small[from.start:t.end]))
		}
	}
	return keys
}
