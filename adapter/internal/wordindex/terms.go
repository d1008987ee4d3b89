package wordindex

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Term is the hash of a word's stem. The index holds no text.
type Term uint64

// termOf sets the lowest bit if the stem has a digit.
func termOf(stem string) Term {
	term := Term(xxhash.Sum64String(stem) << 1)
	if strings.ContainsFunc(stem, unicode.IsNumber) {
		term++
	}
	return term
}

// Numeric reports whether the word has a digit.
func (t Term) Numeric() bool { return t&1 == 1 }

// stemLength is where a stem is cut, which joins most forms of a word in languages that have no stemmer here.
const stemLength = 6

//go:embed common.txt
var commonText string

// common holds the words that say nothing about a text's subject.
var common = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for line := range strings.Lines(commonText) {
		if !strings.HasPrefix(line, "#") {
			for word := range strings.FieldsSeq(fold(line)) {
				words[word] = true
			}
		}
	}
	return words
})

// Terms returns the different terms of a text, in ascending order.
func Terms(text string) []Term { return slices.Compact(stems(nil).terms(text)) }

// stems remembers the terms of words, since stemming is most of the cost of indexing. It may be nil.
type stems map[string]Term

// terms returns a term for each word of a text, in ascending order.
func (known stems) terms(text string) []Term {
	text = fold(text)
	terms := make([]Term, 0, len(text)/8)
	start, was := 0, separator
	end := func(at int) {
		switch word := text[start:at]; {
		case was == unspaced:
			terms = appendPairs(terms, word)
		case was == spaced && !common()[word]:
			terms = append(terms, known.of(word))
		}
	}
	for at, r := range text {
		if is := classOf(r); is != was {
			end(at)
			start, was = at, is
		}
	}
	end(len(text))
	slices.Sort(terms)
	return terms
}

// fold removes letter case, width, invisible characters, and the accents and vowel points that writers leave out.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r < 0x900 && unicode.Is(unicode.Mn, r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector) && r != '\u200b' {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text))))
}

type class uint8

const (
	separator class = iota
	spaced
	unspaced // of a script that runs words, or their endings, together
)

func classOf(r rune) class {
	switch {
	case r < 0xE00 && unicode.IsLetter(r), unicode.IsNumber(r):
		return spaced
	case r < utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsMark(r):
		return separator
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	}
	return spaced
}

// appendPairs adds each pair of adjacent characters, and each character that can be a word by itself.
func appendPairs(terms []Term, run string) []Term {
	add := func(piece string) {
		if !common()[piece] {
			terms = append(terms, termOf(piece))
		}
	}
	previous := -1
	for at, r := range run {
		end := at + utf8.RuneLen(r)
		if common()[run[at:end]] {
			previous = -1
			continue
		}
		if unicode.Is(unicode.Han, r) || at == 0 && unicode.Is(unicode.Hangul, r) {
			add(run[at:end])
		}
		if previous >= 0 {
			add(run[previous:end])
		}
		previous = at
	}
	return terms
}

func (known stems) of(word string) Term {
	term, ok := known[word]
	if !ok {
		term = termOf(stem(word))
		if known != nil {
			known[word] = term
		}
	}
	return term
}

// stem leaves a word with a digit whole, since it is an identifier.
func stem(word string) string {
	if len(word) > 64 || strings.ContainsFunc(word, unicode.IsNumber) {
		return word
	}
	env := snowballstem.NewEnv(word)
	switch first, _ := utf8.DecodeRuneInString(word); {
	case unicode.Is(unicode.Latin, first):
		english.Stem(env)
	case unicode.Is(unicode.Cyrillic, first):
		russian.Stem(env)
	case unicode.Is(unicode.Arabic, first):
		arabic.Stem(env)
	}
	word, n := env.Current(), 0
	for at := range word {
		if n++; n > stemLength {
			return word[:at]
		}
	}
	return word
}
