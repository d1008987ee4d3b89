package prose

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// FoldedTexts holds untrusted texts, ready to be searched for look-alikes of a value, whatever
// markup or separators split it. Use it only to restrict. The zero value is empty.
// It is not safe for concurrent use, even to search.
type FoldedTexts struct {
	letters []byte   // the folded letters and digits of each reading of each text, with a 0 after it
	edges   []uint64 // a bit for each offset in letters at which a token starts or ends
	texts   []string
	ends    []int // where in letters each text ends

	// Most runs ask about a few values and no amount, so these are filled only when they are needed.
	indexes [2]prefixIndex
	read    [10]int // by first digit, how many of the texts have their amounts in amounts
	amounts map[string][]int
}

// Add appends a text. Texts are numbered from 0.
func (f *FoldedTexts) Add(text string) {
	for _, reading := range readings(text) {
		f.letters = slices.Grow(f.letters, len(reading)+1)
		if f.add(reading, false) {
			f.add(reading, true)
		}
	}
	f.ends, f.texts = append(f.ends, len(f.letters)), append(f.texts, text)
}

// add appends one reading. It reports whether a character has a second look, which it takes if other is set.
func (f *FoldedTexts) add(text string, other bool) (hasOther bool) {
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

func (f *FoldedTexts) markEdge(at int) {
	for at/64 >= len(f.edges) {
		f.edges = append(f.edges, 0)
	}
	f.edges[at/64] |= 1 << (at % 64)
}

func (f *FoldedTexts) isEdge(at int) bool { return f.edges[at/64]&(1<<(at%64)) != 0 }

// Resembles reports whether any text could be taken to name the token, phrase or amount with this Fold.
func (f *FoldedTexts) Resembles(fold Key) bool {
	for range f.Resembling(fold) {
		return true
	}
	return false
}

// Resembling yields, once each and in no set order, the numbers of the texts that could be
// taken to name the token, phrase or amount with this Fold.
func (f *FoldedTexts) Resembling(fold Key) iter.Seq[int] {
	return func(yield func(int) bool) {
		switch {
		case fold == "" || len(f.ends) == 0:
		case fold.IsAmount():
			slices.Values(f.withAmount(strings.TrimPrefix(string(fold[1:]), "-")))(yield)
		default:
			f.search([]byte(fold[1:]), yield)
		}
	}
}

func (f *FoldedTexts) textAt(offset int) int {
	n, _ := slices.BinarySearch(f.ends, offset+1)
	return n
}

// scan searches all the letters. Every text resembles a value that has none.
func (f *FoldedTexts) scan(letters []byte, yield func(int) bool) {
	for at := 0; at < len(f.letters); at++ {
		i := bytes.Index(f.letters[at:], letters)
		if i < 0 {
			return
		}
		if at += i; f.isEdge(at) && f.isEdge(at+len(letters)) {
			n := f.textAt(at)
			if !yield(n) {
				return
			}
			at = f.ends[n] - 1
		}
	}
}

// Making an index costs about as much as this many scans.
const searchesBeforeIndex = 24

var prefixLengths = [2]int{3, 8}

// A prefixIndex finds the tokens that start with given letters. It is a hash table with chains.
type prefixIndex struct {
	scanned int     // bytes that were scanned for want of it
	done    int     // how many of the letters it covers
	heads   []int32 // by hash, the last entry, from 1
	starts  []struct{ offset, previous int32 }
}

func (x *prefixIndex) head(prefix []byte) *int32 {
	var hash uint64
	for _, b := range prefix {
		hash = hash<<8 | uint64(b)
	}
	return &x.heads[hash*0x9e3779b97f4a7c15>>32%uint64(len(x.heads))]
}

// search scans, until that has cost as much as bringing an index up to date would.
func (f *FoldedTexts) search(letters []byte, yield func(int) bool) {
	x, length := &f.indexes[0], prefixLengths[0]
	if len(letters) >= prefixLengths[1] {
		x, length = &f.indexes[1], prefixLengths[1]
	}
	if x.scanned += len(f.letters); len(letters) < length || x.scanned < searchesBeforeIndex*(len(f.letters)-x.done) {
		f.scan(letters, yield)
		return
	}
	if x.scanned = 0; len(x.heads) <= len(f.letters)/16 {
		*x = prefixIndex{heads: make([]int32, len(f.letters)/4+1)}
	}
	for ; x.done+length <= len(f.letters); x.done++ {
		if f.isEdge(x.done) {
			head := x.head(f.letters[x.done:][:length])
			x.starts = append(x.starts, struct{ offset, previous int32 }{int32(x.done), *head})
			*head = int32(len(x.starts))
		}
	}
	last := -1
	for entry := *x.head(letters[:length]); entry != 0; entry = x.starts[entry-1].previous {
		at := int(x.starts[entry-1].offset)
		if !bytes.HasPrefix(f.letters[at:], letters) || !f.isEdge(at+len(letters)) {
			continue
		}
		if n := f.textAt(at); n != last {
			if last = n; !yield(n) {
				return
			}
		}
	}
}

// withAmount returns the texts that could give an amount. It reads only the numbers that start with the same digit.
func (f *FoldedTexts) withAmount(value string) []int {
	if f.amounts == nil {
		f.amounts = map[string][]int{}
	}
	digit := firstSignificant(value)
	for n := &f.read[digit-'0']; *n < len(f.texts); *n++ {
		for _, reading := range slices.Compact([]string{f.texts[*n], unescape(f.texts[*n])}) {
			for p := range piecesOf(reading, numericTokens(reading, digit)) {
				for _, found := range p.readings(reading[p.start:p.end]) {
					if found == "" || firstSignificant(found) != digit {
						continue
					}
					if texts := f.amounts[found]; texts == nil || texts[len(texts)-1] != *n {
						f.amounts[found] = append(texts, *n)
					}
				}
			}
		}
	}
	return f.amounts[value]
}

func firstSignificant(decimal string) byte {
	if i := strings.IndexAny(decimal, "123456789"); i >= 0 {
		return decimal[i]
	}
	return '0'
}
