// Package glyph says what part a character plays in a word, and what it looks like.
package glyph

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// A Class says how a character joins or separates tokens.
type Class uint8

// The classes.
const (
	Joiner    Class = iota // part of a token when inside one
	Word                   // a letter, digit, mark or invisible character
	Ideograph              // a letter of a script that needs no space before a foreign word
	Soft                   // ends a token, except in a link's path
	Money                  // ends a token next to a digit
	Hard                   // ends a token
)

// ClassOf returns a character's class.
func ClassOf(r rune) Class {
	if r < utf8.RuneSelf {
		return asciiClasses[r]
	}
	return wideClass(r)
}

var asciiClasses = func() (classes [utf8.RuneSelf]Class) {
	for r := range rune(utf8.RuneSelf) {
		switch {
		case unicode.IsSpace(r) || strings.ContainsRune("\"<>[]{}|`", r):
			classes[r] = Hard
		case unicode.IsDigit(r) || unicode.IsLetter(r) || unicode.IsControl(r):
			classes[r] = Word
		case strings.ContainsRune("(),;*", r):
			classes[r] = Soft
		}
	}
	classes['$'] = Money
	return classes
}()

var classes = table[Class]{compute: classify}

func wideClass(r rune) Class { return *classes.get(r) }

var spacelessScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func classify(r rune) Class {
	switch {
	case r == 'ー' || r >= 0xE00 && unicode.In(r, spacelessScripts...):
		return Ideograph
	case unicode.IsSpace(r):
		return Hard
	case strings.ContainsRune("‘’‐‑‒−·․．＠／－＿", r): // they look like ASCII joiners
		return Joiner
	case unicode.Is(unicode.Sc, r):
		return Money
	case r != utf8.RuneError && unicode.In(r, unicode.P, unicode.S):
		return Hard
	}
	return Word
}

// A table keeps what a slow function gives for each character. It is filled a block at a time, on first use.
type table[T any] struct {
	blocks  [(unicode.MaxRune + 1) / blockSize]atomic.Pointer[[blockSize]T]
	compute func(rune) T
}

const blockSize = 128

func (t *table[T]) get(r rune) *T {
	block := t.blocks[r/blockSize].Load()
	if block == nil {
		block = t.fill(r / blockSize)
	}
	return &block[r%blockSize]
}

func (t *table[T]) fill(n rune) *[blockSize]T {
	block := new([blockSize]T)
	for i := range block {
		block[i] = t.compute(n*blockSize + rune(i))
	}
	t.blocks[n].Store(block)
	return block
}

// IsASCII reports whether s has only ASCII characters.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	return unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Digit returns a decimal digit of any script in ASCII. Unicode puts each script's digits in a run of ten.
func Digit(r rune) byte {
	if r < utf8.RuneSelf {
		return byte(r)
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}
