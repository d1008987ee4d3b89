package wordindex

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"
)

// BM25's constants. A memory is long because it says more, so length counts for little.
const (
	saturation   = 1.2
	lengthWeight = 0.3
)

// The share of a message's score that goes to the next one and to the one before.
// The messages beyond those get half as much.
const (
	forwardShare  = 0.5
	backwardShare = 0.25
)

// unrelated texts are imagined in every index, or a word that a new user's few memories share would weigh nothing.
const unrelated = 32

// maxQueryTerms bounds the cost of a long query, of which the rarest terms count.
const maxQueryTerms = 64

// weight is a term's inverse document frequency. A word that no text has weighs as much as the
// rarest, and such a number nothing: it is a new amount or date, not a subject.
func (x *Index) weight(term Term) float32 {
	if term.Numeric() && len(x.postings[term]) == 0 {
		return 0
	}
	have := float64(max(1, len(x.postings[term])))
	return float32(math.Log(1 + (float64(x.Len()+unrelated)-have+0.5)/(have+0.5)))
}

// Scores are the answer to one query. They use the index, so the same lock guards both.
type Scores struct {
	index      *Index
	terms      []weighted // those of the query that some text has
	words      int        // the query's terms with no digit
	own, total []float32
	room       *[]float32 // that holds both
}

var rooms = sync.Pool{New: func() any { return new([]float32) }}

// Release lets another search have the scores' memory. They must not be used again.
func (s Scores) Release() {
	if s.room != nil {
		rooms.Put(s.room)
	}
}

type weighted struct {
	Term
	share float32 // of the weight of all the query's terms
}

// A Score is about 1 for a text that has all of the query's words.
type Score struct {
	Own   float32
	Total float32 // with its neighbours' credit
}

// Search scores every text against the terms of a query.
func (x *Index) Search(query []Term) Scores {
	s := Scores{index: x}
	var whole float32
	for _, term := range query {
		weight := x.weight(term)
		if whole += weight; len(x.postings[term]) > 0 {
			s.terms = append(s.terms, weighted{term, weight})
		}
		if !term.Numeric() {
			s.words++
		}
	}
	if len(s.terms) == 0 {
		return s
	}
	slices.SortStableFunc(s.terms, func(a, b weighted) int { return cmp.Compare(b.share, a.share) })
	s.terms = s.terms[:min(len(s.terms), maxQueryTerms)]
	s.room = rooms.Get().(*[]float32)
	*s.room = slices.Grow((*s.room)[:0], 2*len(x.docs))[:2*len(x.docs)]
	s.own, s.total = (*s.room)[:len(x.docs)], (*s.room)[len(x.docs):]
	clear(s.own)
	perTerm := saturation * lengthWeight * float32(x.Len()) / float32(x.terms)
	for i := range s.terms {
		t := &s.terms[i]
		t.share /= whole
		for _, p := range x.postings[t.Term] {
			count := float32(p.count)
			s.own[p.doc] += t.share * (saturation + 1) * count / (count + saturation*(1-lengthWeight) + perTerm*float32(x.docs[p.doc].length))
		}
	}
	// Halfway to scoring against the best text, so that one rare word in a long question still counts.
	f32.Scale(s.own, s.own, 1/float32(math.Sqrt(float64(f32.Max(s.own)))))
	copy(s.total, s.own)
	for n := range x.docs {
		if d := &x.docs[n]; d.previous >= 0 || d.next >= 0 {
			s.spread(d, s.own[n])
		}
	}
	return s
}

func (s Scores) spread(from *doc, score float32) {
	if n := from.next; n >= 0 {
		s.total[n] += score * forwardShare
		if n = s.index.docs[n].next; n >= 0 {
			s.total[n] += score * forwardShare / 2
		}
	}
	if n := from.previous; n >= 0 {
		s.total[n] += score * backwardShare
		if n = s.index.docs[n].previous; n >= 0 {
			s.total[n] += score * backwardShare / 2
		}
	}
}

// Of returns a text's score, which is zero if the index lacked it.
func (s Scores) Of(id string) Score {
	if n, ok := s.index.numbers[id]; ok && int(n) < len(s.own) {
		return Score{s.own[n], s.total[n]}
	}
	return Score{}
}

// Best returns the IDs of at most limit texts that score highest, of the trusted or of the
// others, of equals the newer, and no wording twice. It asks whether a text is usable once, until Recheck.
func (s Scores) Best(limit int, trusted bool, isUsable func(id string) (bool, error)) ([]string, error) {
	for want := 2 * limit; ; want *= 4 {
		var ids []string
		seen := make(map[Wording]bool, limit)
		top := s.top(want, trusted)
		for _, n := range top {
			d, name := &s.index.docs[n], &s.index.names[n]
			if seen[name.wording] {
				continue
			}
			if d.use == unasked {
				ok, err := isUsable(name.id)
				if err != nil {
					return nil, err
				}
				if d.use = unusable; ok {
					d.use = usable
				}
			}
			if d.use == usable {
				seen[name.wording] = true
				if ids = append(ids, name.id); len(ids) == limit {
					return ids, nil
				}
			}
		}
		if len(top) < want {
			return ids, nil
		}
	}
}

// top leaves out texts that a usable one of the same wording beats. It sorts only when it has twice what it needs.
func (s Scores) top(limit int, trusted bool) []int32 {
	best := make([]int32, 0, min(2*limit, len(s.total)))
	trim := func() {
		slices.SortFunc(best, func(a, b int32) int {
			if s.total[a] != s.total[b] {
				return cmp.Compare(s.total[b], s.total[a])
			}
			return int(b - a)
		})
		best = best[:min(limit, len(best))]
	}
	var floor float32
	taken := make(map[Wording]float32, min(2*limit, 64)) // by wording, the score of a usable text that is among the best
	docs := s.index.docs[:len(s.total)]
	for n := len(docs) - 1; n >= 0; n-- {
		d, total := &docs[n], s.total[n]
		if d.trusted != trusted || total <= floor || d.use == unusable {
			continue
		}
		if name := &s.index.names[n]; name.id != "" && total > taken[name.wording] {
			if d.use == usable {
				taken[name.wording] = total
			}
			if best = append(best, int32(n)); len(best) == 2*limit {
				trim()
				floor = s.total[best[limit-1]]
			}
		}
	}
	trim()
	return best
}
