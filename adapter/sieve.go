package adapter

import (
	"cmp"
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// A sieve picks the best hits that the ledger lets a reader see. It picks by the store's
// word and then checks, so the ledger is asked only about hits that could be returned.
type sieve struct {
	*view
	who   reader
	query *api.Query
	hits  []*candidate // nearest first
	texts map[wording]bool
	// By answer: how many hits the ledger refused, and how many said nothing new.
	refused, repeats []int
}

type candidate struct {
	*Hit
	answer  int
	shelf   Shelf
	checked *found
	out     bool
}

// A wording is equal for memories that tell the model nothing new. An untrusted copy never hides a trusted text.
type wording struct {
	text  string
	trust provenance.Trust
}

func newSieve(v *view, who reader, q *api.Query, answers [][]Hit, shelves [][]Shelf, shown []found) *sieve {
	s := &sieve{view: v, who: who, query: q, texts: map[wording]bool{}, refused: make([]int, len(answers)), repeats: make([]int, len(answers))}
	taken := make(map[string]bool, len(shown)+len(answers)*q.Limit)
	for _, f := range shown {
		taken[f.ID], s.texts[wording{f.Text, f.Label.Trust}] = true, true
	}
	for i, answer := range answers {
		shelf := ShelfUntrusted
		if len(shelves[i]) > 0 {
			shelf = shelves[i][0]
		}
		for j := range answer {
			if h := &answer[j]; taken[h.ID] {
				s.repeats[i]++
			} else {
				taken[h.ID], s.hits = true, append(s.hits, &candidate{Hit: h, answer: i, shelf: shelf})
			}
		}
	}
	slices.SortStableFunc(s.hits, func(a, b *candidate) int { return cmp.Compare(b.Nearness, a.Nearness) })
	return s
}

func (s *sieve) choose(ctx context.Context) ([]found, error) {
	for round := 0; ; round++ {
		picked := s.pick()
		unchecked := slices.DeleteFunc(slices.Clone(picked), isChecked)
		if len(unchecked) == 0 {
			best := make([]found, len(picked))
			for i, c := range picked {
				best[i] = *c.checked
			}
			return best, nil
		}
		if round == 3 { // so many fail that it is quicker to check them all
			unchecked = slices.DeleteFunc(slices.Clone(s.hits), isChecked)
		}
		if err := s.checkAll(ctx, unchecked); err != nil {
			return nil, err
		}
		s.hits = slices.DeleteFunc(s.hits, func(c *candidate) bool { return c.out })
	}
}

func isChecked(c *candidate) bool { return c.checked != nil }

// pick returns the nearest hits. Recall first gives a quarter of its places to
// memories that vouch for an identifier, and half to trusted ones of any sort.
func (s *sieve) pick() []*candidate {
	limit := s.query.Limit
	if s.query.Documents {
		return s.hits[:min(limit, len(s.hits))]
	}
	chosen, n := make([]bool, len(s.hits)), 0
	fill := func(places int, shelves ...Shelf) {
		for i := 0; i < len(s.hits) && n < places; i++ {
			if !chosen[i] && slices.Contains(shelves, s.hits[i].shelf) {
				chosen[i], n = true, n+1
			}
		}
	}
	fill(limit/4, ShelfVouching)
	fill((limit+1)/2, ShelfVouching, ShelfTrusted)
	fill(limit, ShelfVouching, ShelfTrusted, ShelfUntrusted)
	picked := make([]*candidate, 0, n)
	for i, c := range s.hits {
		if chosen[i] {
			picked = append(picked, c)
		}
	}
	return picked
}

// checkAll gives hits their label and their true shelf, or marks them as out.
func (s *sieve) checkAll(ctx context.Context, hits []*candidate) error {
	ids := make([]string, len(hits))
	for i, c := range hits {
		ids[i] = c.ID
	}
	states, err := s.storedAll(ids)
	if err != nil {
		return err
	}
	q := s.query
	for i, c := range hits {
		state, f := states[i], found{}
		switch {
		case state.Record == nil && q.Documents && !c.Message && (c.Scope == "" || s.who.reads(c.Scope)):
			f.Memory = api.Memory{ID: c.ID, Text: c.Text, Metadata: c.Metadata, Status: api.Unrecorded}
		case state.live() && s.who.reads(state.Detail.Scope) && (!q.Documents || state.Detail.Role == ""):
			f = s.check(ctx, s.who, state, &c.Point)
		}
		f.Score, c.checked, c.shelf = c.Score, &f, ShelfUntrusted
		if !f.Label.Trust.Taints() {
			c.shelf = state.shelf()
		}
		switch text := (wording{f.Text, f.Label.Trust}); {
		case f.Status == "" || f.Label.Trust < q.MinTrust:
			c.out = true
			s.refused[c.answer]++
		case q.Documents:
		case s.texts[text]:
			c.out = true
			s.repeats[c.answer]++
		default:
			s.texts[text] = true
		}
	}
	return nil
}
