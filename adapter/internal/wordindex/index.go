// Package wordindex ranks texts by the words that they share with a query, in any
// script. It scores by BM25, and gives a message some of the score of those around it,
// since an answer seldom repeats its question's words.
package wordindex

import (
	"slices"
	"sort"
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
	names    []name           // in the order of docs
	numbers  map[string]int32 // by ID
	last     map[string]int32 // by conversation
	postings map[Term][]posting
	terms    int // in all the texts, repeats included
}

// A name is the part of a text's entry that scoring does not read, which keeps a doc to 16 bytes.
type name struct {
	id      string // empty once removed
	wording Wording
	words   int32 // different terms with no digit
}

type doc struct {
	length          int32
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
		added := doc{length: int32(len(terms)), previous: -1, next: -1, trusted: d.Trusted, answer: d.Answer}
		x.names = append(x.names, name{id: d.ID, wording: WordingOf(d.Text)})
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
				x.names[n].words++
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
			x.names[n].id, x.names[n].wording, x.terms = "", 0, x.terms-int(x.docs[n].length)
			delete(x.numbers, id)
		}
	}
	if x.Len() == before {
		return
	}
	for term, list := range x.postings {
		if x.postings[term] = slices.DeleteFunc(list, func(p posting) bool { return x.names[p.doc].id == "" }); len(x.postings[term]) == 0 {
			delete(x.postings, term)
		}
	}
}

// Sample returns the IDs of at most n texts, spread evenly over the index.
func (x *Index) Sample(n int) (ids []string) {
	for i := range min(n, len(x.docs)) {
		if id := x.names[i*len(x.docs)/min(n, len(x.docs))].id; id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func lists(postings []posting, n int32) bool {
	i := sort.Search(len(postings), func(i int) bool { return postings[i].doc >= n })
	return i < len(postings) && postings[i].doc == n
}
