package glyph

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Look is what one character adds to a folded text: the letters and digits that it
// looks like, in one case and with no accents. A separator adds nothing.
type Look struct {
	Folded string // the same for both its cases
	Other  string // what else it passes for: Greek Ν is N while ν is v, and the Arabic five is an o
	Class  Class  // Word for a symbol that passes for a letter, such as ⓐ
}

var looks = table[Look]{compute: func(r rune) Look {
	letters := func(r rune) string {
		return strings.Map(func(r rune) rune {
			if class := ClassOf(r); class != Word && class != Ideograph || unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, foldLetters(Lower(Unmask(string(r)))))
	}
	small := []rune(Lower(string(r)))[0]
	look := Look{Folded: letters(small), Class: ClassOf(r)}
	if capital := letters(unicode.ToUpper(small)); !IsASCII(look.Folded) && IsASCII(capital) {
		look.Folded = capital
	} else if r != small && capital != look.Folded && IsASCII(capital) {
		look.Other = capital
	}
	if digit := foldLetters(string(Digit(r))); unicode.IsDigit(r) && digit != look.Folded {
		look.Folded, look.Other = digit, look.Folded
	}
	if look.Class != Word && look.Class != Ideograph && look.Folded != "" {
		if look.Class != Hard || strings.ContainsRune("™℠№—–―、。，・", r) || !IsASCII(look.Folded) {
			return Look{Class: look.Class}
		}
		look.Class = Word
	}
	return look
}}

// LookOf returns what a character looks like.
func LookOf(r rune) *Look { return looks.get(r) }

// ASCIIFolds is Look.Folded for ASCII, with 0 for nothing. An m is "rn", of which this has the n.
var ASCIIFolds = func() (folds [utf8.RuneSelf]byte) {
	for r := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			folded := foldLetters(Lower(string(r)))
			folds[r] = folded[len(folded)-1]
		}
	}
	return folds
}()

// AppendFolded reduces text to how its letters and digits look, whatever their case and whatever separates them.
func AppendFolded(out []byte, s string) []byte {
	for _, r := range s {
		switch {
		case r >= utf8.RuneSelf || r|0x20 == 'm':
			out = append(out, LookOf(r).Folded...)
		case ASCIIFolds[r] != 0:
			out = append(out, ASCIIFolds[r])
		}
	}
	return out
}

// FoldWithSeparators reduces text to how it looks, whatever its letter case. It keeps punctuation and spaces.
func FoldWithSeparators(s string) string { return foldLetters(Lower(Unmask(Lower(s)))) }

// Within ASCII, these pass for one another.
var foldLetters = strings.NewReplacer("0", "o", "1", "l", "i", "l", "m", "rn").Replace
