// Package lookup is a sorted set of entries in a hash tree of stored pages. Whoever trusts
// the root can trust that a range holds exactly the entries that were read from it, even none.
package lookup

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A full page is cut up past these, which keeps it to a kilobyte or two.
const (
	maxEntries  = 128
	maxChildren = 48
)

// An Entry lists the record at Pos under Tag.
type Entry struct {
	Tag uint64
	Pos int64
}

// Compare orders entries by tag and then position.
func Compare(a, b Entry) int {
	if a.Tag != b.Tag {
		return cmp.Compare(a.Tag, b.Tag)
	}
	return cmp.Compare(a.Pos, b.Pos)
}

// rank counts the sorted entries that come before e.
func rank(entries []Entry, e Entry) int {
	low, high := 0, len(entries)
	for low < high {
		mid := int(uint(low+high) >> 1)
		if m := entries[mid]; m.Tag < e.Tag || m.Tag == e.Tag && m.Pos < e.Pos {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// Between returns the sorted entries with from <= e < to.
func Between(entries []Entry, from, to Entry) []Entry {
	entries = entries[rank(entries, from):]
	if len(entries) == 0 || Compare(entries[0], to) >= 0 {
		return nil
	}
	return entries[:rank(entries, to)]
}

// Sorted sorts entries in place and drops repeats.
func Sorted(entries []Entry) []Entry {
	slices.SortFunc(entries, Compare)
	return slices.Compact(entries)
}

// Merge returns a new sorted list of what is in a or b, which are sorted. It is quickest if b is the shorter.
func Merge(a, b []Entry) []Entry {
	merged := make([]Entry, 0, len(a)+len(b))
	for _, e := range b {
		n := rank(a, e)
		if merged, a = append(merged, a[:n]...), a[n:]; len(a) == 0 || a[0] != e {
			merged = append(merged, e)
		}
	}
	return append(merged, a...)
}

// A Ref names a page and says what it must hold.
type Ref struct {
	ID   int64
	Hash [sha256.Size]byte
}

// A Page is a leaf, which has entries, or a branch, which has the first entry of each of
// its children. It is never changed.
type Page struct {
	Ref
	entries  []Entry
	children []Ref
}

// Size is about the number of bytes that the page takes in memory.
func (p *Page) Size() int { return 200 + 16*cap(p.entries) + 40*cap(p.children) }

// child returns the child in which e is or would be.
func (p *Page) child(e Entry) int { return max(rank(p.entries, Entry{e.Tag, e.Pos + 1})-1, 0) }

// share takes off the front of some sorted entries those that belong in child i.
func (p *Page) share(i int, entries *[]Entry) (taken []Entry) {
	n := len(*entries)
	if i+1 < len(p.entries) {
		n = rank(*entries, p.entries[i+1])
	}
	taken, *entries = (*entries)[:n], (*entries)[n:]
	return taken
}

func (p *Page) encode() []byte {
	b := make([]byte, 1, 1+11*len(p.entries)+36*len(p.children))
	if p.children != nil {
		b[0] = 1
	}
	var last Entry
	for i, e := range p.entries {
		if e.Tag != last.Tag {
			last.Pos = 0
		}
		b = binary.AppendUvarint(binary.AppendUvarint(b, e.Tag-last.Tag), uint64(e.Pos-last.Pos))
		if last = e; p.children != nil {
			b = append(binary.AppendUvarint(b, uint64(p.children[i].ID)), p.children[i].Hash[:]...)
		}
	}
	return b
}

// decode returns nil unless b is the page that ref names. Only encode has made such bytes.
func decode(ref Ref, b []byte) *Page {
	if sha256.Sum256(b) != ref.Hash {
		return nil
	}
	number := func() uint64 {
		n, size := binary.Uvarint(b)
		b = b[size:]
		return n
	}
	p, branch := &Page{Ref: ref}, number() == 1
	entries := make([]Entry, 0, maxEntries)
	for last := (Entry{}); len(b) > 0; entries = append(entries, last) {
		if step := number(); step != 0 {
			last = Entry{Tag: last.Tag + step}
		}
		if last.Pos += int64(number()); branch {
			child := Ref{ID: int64(number())}
			b = b[copy(child.Hash[:], b):]
			p.children = append(p.children, child)
		}
	}
	p.entries = slices.Clone(entries)
	return p
}
