package prose

import (
	"cmp"
	"embed"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// The word lists, one file for each language. words/README.md gives their form.
//
//go:embed words/*.txt
var wordFiles embed.FS

// languages is a set with one bit for each file of words.
type languages uint64

// A term is a word or phrase of a list.
type term struct {
	list      string // the list's name
	argument  string // what follows the name, such as a currency's code
	languages languages
	doubtful  bool // it means something else in another language
}

// A vocabulary finds the terms of some lists. It is a trie of their letters in lower case.
type vocabulary struct {
	nodes    []node
	first    map[rune]int32 // the root's edges, of which there are many
	firstSet [64]uint64     // a bit for each of them, modulo the size, by which most words are passed over
	suffixes []suffix
}

// A node has the terms that end at it: as whole words, and as stems that any letters may follow.
type node struct {
	edges       []edge
	whole, stem []term
}

type edge struct {
	letter rune
	to     int32
}

// step follows an edge, and returns 0 if there is none.
func (v *vocabulary) step(from int32, letter rune) int32 {
	if from == 0 {
		if v.firstSet[letter/64%64]&(1<<(letter%64)) == 0 {
			return 0
		}
		return v.first[letter]
	}
	for _, e := range v.nodes[from].edges {
		if e.letter == letter {
			return e.to
		}
	}
	return 0
}

type suffix struct {
	text  string
	terms []term
}

// A match is a place where terms stand. They are spelled alike, and differ in list or language.
type match struct {
	start, end int
	terms      []term
}

// newVocabulary returns a function that reads the named lists when it is first called.
func newVocabulary(lists ...string) func() *vocabulary {
	return sync.OnceValue(func() *vocabulary {
		v := &vocabulary{first: map[rune]int32{}, nodes: make([]node, 1)}
		for text, t := range listedTerms(lists) {
			v.add(text, t)
		}
		return v
	})
}

func listedTerms(lists []string) iter.Seq2[string, term] {
	return func(yield func(string, term) bool) {
		files, _ := wordFiles.ReadDir("words") // embedded, so it cannot fail
		for n, file := range files {
			content, _ := wordFiles.ReadFile("words/" + file.Name())
			for line := range strings.Lines(string(content)) {
				head, texts, _ := strings.Cut(strings.TrimSpace(line), ": ")
				list, argument, _ := strings.Cut(head, " ")
				if !slices.Contains(lists, list) {
					continue
				}
				for text := range strings.SplitSeq(texts, ", ") {
					text, doubtful := strings.CutSuffix(text, "?")
					if !yield(text, term{list, argument, 1 << n, doubtful}) {
						return
					}
				}
			}
		}
	}
}

func (v *vocabulary) add(text string, t term) {
	if ending, ok := strings.CutPrefix(text, "*"); ok {
		v.suffixes = append(v.suffixes, suffix{ending, []term{t}})
		return
	}
	text, isStem := strings.CutSuffix(text, "*")
	var at int32
	for _, r := range text {
		from, letter := at, termLetter(r)
		if at = v.step(from, letter); at != 0 {
			continue
		}
		at, v.nodes = int32(len(v.nodes)), append(v.nodes, node{})
		if from == 0 {
			v.first[letter] = at
			v.firstSet[letter/64%64] |= 1 << (letter % 64)
		} else {
			v.nodes[from].edges = append(v.nodes[from].edges, edge{letter, at})
		}
	}
	if n := &v.nodes[at]; isStem {
		n.stem = append(n.stem, t)
	} else {
		n.whole = append(n.whole, t)
	}
}

// termLetter makes letter case, width, and the kinds of apostrophe and space alike.
func termLetter(r rune) rune {
	switch {
	case r < utf8.RuneSelf && isLetter(byte(r)):
		return r | 0x20
	case '\u3040' <= r && r < '\ua000':
		return r
	case r == '’' || r == '‘' || r == 'ʼ' || r == '´' || r == '`':
		return '\''
	case r == 'ı' || r == 'İ':
		return 'i'
	case unicode.IsSpace(r):
		return ' '
	case '！' <= r && r <= '～':
		r -= '！' - '!'
	}
	return unicode.ToLower(r)
}

// inWord reports whether r is a letter or mark of a script that puts spaces between words.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r))
	}
	return glyph.ClassOf(r) == glyph.Word && !unicode.IsDigit(r)
}

func wordEnd(s string, i int) int {
	for i < len(s) && isLetter(s[i]) {
		i++
	}
	for at, r := range s[i:] {
		if !inWord(r) {
			return i + at
		}
	}
	return len(s)
}

// firstRune and lastRune take the edge of a text for a line break.
func firstRune(s string) rune { r, _ := utf8.DecodeRuneInString(cmp.Or(s, "\n")); return r }
func lastRune(s string) rune  { r, _ := utf8.DecodeLastRuneInString(cmp.Or(s, "\n")); return r }

// at returns the longest term that starts at s[start].
func (v *vocabulary) at(s string, start int) (m match, ok bool) {
	var at int32
	var previous rune
	for i := start; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		if r = termLetter(r); r == ' ' && previous == ' ' {
			continue
		}
		if at, previous = v.step(at, r), r; at == 0 {
			break
		}
		n := &v.nodes[at]
		if n.whole != nil && (i == len(s) || !inWord(r) || !inWord(firstRune(s[i:]))) {
			m = match{start, i, n.whole}
		} else if n.stem != nil {
			m = match{start, wordEnd(s, i), n.stem}
		}
	}
	return m, m.terms != nil
}

// is returns the terms that are spelled as the whole of text.
func (v *vocabulary) is(text string) []term {
	if m, ok := v.at(text, 0); ok && m.end == len(text) {
		return m.terms
	}
	return nil
}

// find yields the terms of a text, the longest at each place, apart from those inside an address or ID.
func (v *vocabulary) find(s string) iter.Seq[match] {
	return func(yield func(match) bool) {
		for i := 0; i < len(s); {
			r, size := utf8.DecodeRuneInString(s[i:])
			next := i + size
			if inWord(r) {
				next = wordEnd(s, i)
			} else if glyph.ClassOf(r) != glyph.Ideograph {
				i = next
				continue
			}
			m, ok := v.at(s, i)
			if !ok {
				m, ok = v.ending(s, i, next)
			}
			if ok && !insideIdentifier(s, m.start, m.end) {
				if !yield(m) {
					return
				}
				next = m.end
			}
			i = next
		}
	}
}

func (v *vocabulary) ending(s string, start, end int) (match, bool) {
	for _, x := range v.suffixes {
		if from := end - len(x.text); from > start+1 && s[end-1]|0x20 == x.text[len(x.text)-1]|0x20 && strings.EqualFold(s[from:end], x.text) {
			return match{start, end, x.terms}, true
		}
	}
	return match{}, false
}

// insideIdentifier reports whether the words s[start:end] are part of an address, a link or a code.
func insideIdentifier(s string, start, end int) bool {
	if !inWord(firstRune(s[start:])) {
		return false
	}
	const reach = 128
	outside := func(r rune) bool { return glyph.ClassOf(r) != glyph.Word && !strings.ContainsRune("-_./@+=?&", r) }
	before, after := s[max(0, start-reach):start], s[end:min(end+reach, len(s))]
	before = before[len(strings.TrimRightFunc(before, func(r rune) bool { return !outside(r) })):]
	after = after[:len(after)-len(strings.TrimLeftFunc(after, func(r rune) bool { return !outside(r) }))]
	if i := strings.LastIndex(before, ".."); i >= 0 {
		before = before[i+2:]
	}
	after, _, _ = strings.Cut(after, "..")
	if after = strings.TrimRight(after, ".?_"); before == "" && after == "" {
		return false
	}
	whole := before + s[start:end] + after
	return strings.ContainsAny(before+after, "0123456789@") || strings.HasPrefix(whole, "/") || isValidLink(whole)
}
