package prose

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// A FoldedText is an untrusted text made ready to be searched for look-alikes of a value,
// whatever markup or separators split it. Use it only to restrict.
type FoldedText struct {
	letters []byte   // the folded letters and digits of each reading of the text, with a 0 between
	edges   []uint64 // a bit for each offset in letters at which a token starts or ends
	amounts func() map[Key]bool
}

// NewFoldedText folds a text.
func NewFoldedText(text string) *FoldedText {
	all, size := readings(text), 0
	for _, reading := range all {
		size += len(reading)
	}
	f := &FoldedText{letters: make([]byte, 0, size+size/16+1), edges: make([]uint64, 0, size/60+1)}
	for _, reading := range all {
		if f.add(reading, false) {
			f.add(reading, true)
		}
	}
	// Few runs ask about an amount, and reading them costs more than all the rest.
	f.amounts = sync.OnceValue(func() map[Key]bool {
		found := map[Key]bool{}
		for _, reading := range all {
			for p := range pieces(reading) {
				for _, value := range p.readings(reading[p.start:p.end]) {
					if value != "" {
						found[AmountKey(value)] = true
					}
				}
			}
		}
		return found
	})
	return f
}

// add appends one reading. It reports whether a character has a second look, which it takes if other is set.
func (f *FoldedText) add(text string, other bool) (hasOther bool) {
	letters := f.letters
	gap := edgeGap // how much has separated the last letter from the next
	for i := 0; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf {
			i++
			folded := glyph.ASCIIFolds[b]
			if folded == 0 {
				gap += asciiGaps[b]
				continue
			}
			if gap >= edgeGap {
				f.markEdge(len(letters))
			}
			if gap = 0; b|0x20 == 'm' {
				letters = append(letters, 'r')
			}
			letters = append(letters, folded)
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		look := glyph.LookOf(r)
		folded := look.Folded
		if look.Other != "" {
			if hasOther = true; other {
				folded = look.Other
			}
		}
		switch {
		case look.Class == glyph.Ideograph, look.Class == glyph.Word && glyph.ClassOf(r) != glyph.Word:
			f.markEdge(len(letters))
			gap = edgeGap
		case look.Class == glyph.Joiner && r != '’':
			gap++
		case look.Class != glyph.Word:
			gap = edgeGap
		case folded != "":
			if gap >= edgeGap {
				f.markEdge(len(letters))
			}
			gap = 0
		}
		letters = append(letters, folded...)
	}
	f.markEdge(len(letters))
	f.letters = append(letters, 0)
	return hasOther
}

// One hyphen or dot is inside a token. Two, or any other separator, are between tokens.
const edgeGap = 2

var asciiGaps = func() (gaps [utf8.RuneSelf]int) {
	for r := range rune(utf8.RuneSelf) {
		if strings.ContainsRune("-_./@", r) {
			gaps[r] = 1
		} else if glyph.ClassOf(r) != glyph.Word {
			gaps[r] = edgeGap
		}
	}
	return gaps
}()

func (f *FoldedText) markEdge(at int) {
	for at/64 >= len(f.edges) {
		f.edges = append(f.edges, 0)
	}
	f.edges[at/64] |= 1 << (at % 64)
}

func (f *FoldedText) isEdge(at int) bool { return f.edges[at/64]&(1<<(at%64)) != 0 }

// Resembles reports whether the text could be taken to name the token, phrase or amount with this Fold.
func (f *FoldedText) Resembles(fold Key) bool {
	if fold.IsAmount() {
		return f.amounts()[AmountKey(strings.TrimPrefix(string(fold[1:]), "-"))]
	}
	if len(fold) <= 1 {
		return fold != "" // nothing but marks or invisible characters, which any text may hold
	}
	letters := []byte(fold[1:])
	for at := 0; ; at++ {
		i := bytes.Index(f.letters[at:], letters)
		if i < 0 {
			return false
		}
		if at += i; f.isEdge(at) && f.isEdge(at+len(letters)) {
			return true
		}
	}
}
