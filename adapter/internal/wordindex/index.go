// Package wordindex ranks texts by the words that they share with a query, in any
// script. It scores by BM25, and gives a message some of the score of those around it,
// since an answer seldom repeats its question's words.
package wordindex

import (
	"slices"
)

// A Doc is a text to index.
type Doc struct {
	ID           string
	Text         string
	Conversation string // its messages are neighbours, in the order of adding; none if empty
	Trusted      bool
	Answer       bool // the model wrote it, in reply to the message before
}

// An Index is not safe for concurrent use. The zero Index is empty.
type Index struct {
	docs     []doc
	numbers  map[string]int32 // by ID
	last     map[string]int32 // by conversation
	postings map[Term][]posting
	terms    int // in all the texts, repeats included
}

type doc struct {
	id              string // empty once removed
	wording         Wording
	length          int32
	words           int32 // different terms with no digit
	previous, next  int32 // none if negative
	trusted, answer bool
	use             use
}

// use is what the caller last said of a text.
type use uint8

const (
	unasked use = iota
	usable
	unusable
)

type posting struct{ doc, count int32 }

// Len returns the number of texts.
func (x *Index) Len() int { return len(x.numbers) }

// Size returns about how many bytes the index takes.
func (x *Index) Size() int { return 128*len(x.docs) + 64*len(x.postings) + 12*x.terms }

// Add indexes texts, apart from those that it has.
func (x *Index) Add(docs []Doc) {
	if x.numbers == nil {
		x.numbers, x.last, x.postings = map[string]int32{}, map[string]int32{}, map[Term][]posting{}
	}
	known := stems{}
	for _, d := range docs {
		if _, ok := x.numbers[d.ID]; ok {
			continue
		}
		terms, n := known.terms(d.Text), int32(len(x.docs))
		added := doc{
			id: d.ID, wording: WordingOf(d.Text), length: int32(len(terms)),
			previous: -1, next: -1, trusted: d.Trusted, answer: d.Answer,
		}
		if d.Conversation != "" {
			if previous, ok := x.last[d.Conversation]; ok {
				added.previous, x.docs[previous].next = previous, n
			}
			x.last[d.Conversation] = n
		}
		x.docs, x.numbers[d.ID], x.terms = append(x.docs, added), n, x.terms+len(terms)
		for len(terms) > 0 {
			count := 1
			for count < len(terms) && terms[count] == terms[0] {
				count++
			}
			if !terms[0].Numeric() {
				x.docs[n].words++
			}
			x.postings[terms[0]], terms = append(x.postings[terms[0]], posting{n, int32(count)}), terms[count:]
		}
	}
}

// Recheck makes Best ask again whether each text is usable.
func (x *Index) Recheck() {
	for i := range x.docs {
		x.docs[i].use = unasked
	}
}

// Remove leaves nothing of some texts' words.
func (x *Index) Remove(ids []string) {
	before := x.Len()
	for _, id := range ids {
		if n, ok := x.numbers[id]; ok {
			d := &x.docs[n]
			d.id, d.wording, x.terms = "", 0, x.terms-int(d.length)
			delete(x.numbers, id)
		}
	}
	if x.Len() == before {
		return
	}
	for term, list := range x.postings {
		if x.postings[term] = slices.DeleteFunc(list, func(p posting) bool { return x.docs[p.doc].id == "" }); len(x.postings[term]) == 0 {
			delete(x.postings, term)
		}
	}
}

// Sample returns the IDs of at most n texts, spread evenly over the index.
func (x *Index) Sample(n int) (ids []string) {
	for i := range min(n, len(x.docs)) {
		if id := x.docs[i*len(x.docs)/min(n, len(x.docs))].id; id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func (x *Index) has(n int32, term Term) bool {
	_, ok := slices.BinarySearchFunc(x.postings[term], n, func(p posting, n int32) int { return int(p.doc - n) })
	return ok
}
