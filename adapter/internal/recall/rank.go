package recall

import (
	"cmp"
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/provenance"
)

// A ranking picks the best hits that the ledger lets a reader see. It picks by the store's
// word and then checks, so the ledger is asked only about hits that could be returned.
type ranking struct {
	store *points.Store
	snap  *state.Snapshot
	who   state.Reader
	query *api.Query
	hits  []*candidate // nearest first
	texts map[wording]bool
	// By answer: how many hits the ledger refused, and how many said nothing new.
	refused, repeats []int
}

type candidate struct {
	*backend.Hit
	answer  int
	shelf   backend.Shelf
	checked *label.Checked
	out     bool
}

// A wording is equal for memories that tell the model nothing new. An untrusted copy never hides a trusted text.
type wording struct {
	text  string
	trust provenance.Trust
}

func newRanking(store *points.Store, snap *state.Snapshot, who state.Reader, q *api.Query, answers [][]backend.Hit, shelves [][]backend.Shelf, shown []label.Checked) *ranking {
	s := &ranking{store: store, snap: snap, who: who, query: q, texts: map[wording]bool{}, refused: make([]int, len(answers)), repeats: make([]int, len(answers))}
	taken := make(map[string]bool, len(shown)+len(answers)*q.Limit)
	for _, f := range shown {
		taken[f.ID], s.texts[wording{f.Text, f.Label.Trust}] = true, true
	}
	for i, answer := range answers {
		shelf := backend.ShelfUntrusted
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

func (s *ranking) choose(ctx context.Context) ([]label.Checked, error) {
	for round := 0; ; round++ {
		picked := s.pick()
		unchecked := slices.DeleteFunc(slices.Clone(picked), isChecked)
		if len(unchecked) == 0 {
			best := make([]label.Checked, len(picked))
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
func (s *ranking) pick() []*candidate {
	limit := s.query.Limit
	if s.query.Documents {
		return s.hits[:min(limit, len(s.hits))]
	}
	chosen, n := make([]bool, len(s.hits)), 0
	fill := func(places int, shelves ...backend.Shelf) {
		for i := 0; i < len(s.hits) && n < places; i++ {
			if !chosen[i] && slices.Contains(shelves, s.hits[i].shelf) {
				chosen[i], n = true, n+1
			}
		}
	}
	fill(limit/4, backend.ShelfVouching)
	fill((limit+1)/2, backend.ShelfVouching, backend.ShelfTrusted)
	fill(limit, backend.ShelfVouching, backend.ShelfTrusted, backend.ShelfUntrusted)
	picked := make([]*candidate, 0, n)
	for i, c := range s.hits {
		if chosen[i] {
			picked = append(picked, c)
		}
	}
	return picked
}

// checkAll gives hits their label and their true shelf, or marks them as out.
func (s *ranking) checkAll(ctx context.Context, hits []*candidate) error {
	ids := make([]string, len(hits))
	for i, c := range hits {
		ids[i] = c.ID
	}
	states, err := s.snap.Points(ids)
	if err != nil {
		return err
	}
	q := s.query
	for i, c := range hits {
		stored, f := states[i], label.Checked{}
		switch {
		case stored.Record == nil && q.Documents && !c.Message && (c.Scope == "" || s.who.Reads(c.Scope)):
			f.Memory = api.Memory{ID: c.ID, Text: c.Text, Metadata: c.Metadata, Status: api.Unrecorded}
		case stored.Live() && s.who.Reads(stored.Memory().Scope) && (!q.Documents || stored.Memory().Role == ""):
			f = s.store.Check(ctx, s.snap, s.who, stored, &c.Point)
		}
		f.Score, c.checked, c.shelf = c.Score, &f, backend.ShelfUntrusted
		if !f.Label.Trust.Taints() {
			c.shelf = label.ShelfOf(stored)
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
