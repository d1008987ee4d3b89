// Package lexical is a small offline embedder that matches words, not meanings.
//
// It hashes a text's words and their three-letter pieces into a vector, so
// "invoice" is near "invoices" and far from "bill". It needs no key and no
// download, which suits examples and tests. A language model's embedder recalls better.
package lexical

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// Dimensions is the size of every vector.
const Dimensions = 384

// An Embedder is a langchaingo embeddings.Embedder. It is safe for concurrent use.
type Embedder struct{}

// New returns the lexical embedder.
func New() Embedder { return Embedder{} }

// EmbedDocuments returns a unit vector for each text.
func (e Embedder) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		var err error
		if vectors[i], err = e.EmbedQuery(ctx, text); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// EmbedQuery returns the text's unit vector.
func (Embedder) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var v vector
	words := slices.Sorted(strings.FieldsFuncSeq(strings.ToLower(norm.NFKC.String(text)), separates))
	for len(words) > 0 {
		n := 1
		for n < len(words) && words[n] == words[0] {
			n++
		}
		v.addWord(words[0], math.Sqrt(float64(n))) // repeating a word adds less and less
		words = words[n:]
	}
	if v == (vector{}) { // no words, or they cancelled out
		v.add(text, 1)
	}
	return v.unit(), nil
}

func separates(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

// unspaced reports whether r is of a script whose words are not set apart by spaces.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

type vector [Dimensions]float64

// addWord adds a word and its pieces. A long word has more pieces, and so counts
// for more than the short ones that every text holds.
func (v *vector) addWord(word string, weight float64) {
	v.add(word, weight)
	padded := " " + word + " "
	before, last := -1, -1 // where the two runes before this one start
	for i, r := range padded {
		end := i + len(string(r))
		if before >= 0 {
			v.add(padded[before:end], weight*0.75)
		}
		if unspaced(r) {
			v.add(padded[i:end], weight*0.5)
			v.add(padded[last:end], weight)
		}
		before, last = last, i
	}
}

// add gives a feature a place and a sign, so that collisions cancel on average.
func (v *vector) add(feature string, weight float64) {
	h := xxhash.Sum64String(feature)
	if h&1 == 1 {
		weight = -weight
	}
	v[(h>>1)%Dimensions] += weight
}

func (v *vector) unit() []float32 {
	var sum float64
	for _, x := range v {
		sum += x * x
	}
	length := math.Sqrt(sum)
	out := make([]float32, Dimensions)
	for i, x := range v {
		out[i] = float32(x / length)
	}
	return out
}
