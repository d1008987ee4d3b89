package recall

import (
	"cmp"
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
)

// vectorWeight is what the nearest vector is worth, where having all of the query's words is worth about 1.
const vectorWeight = 0.5

// A ranking picks the best hits that the ledger lets a reader see. It picks by the store's
// word and then checks, so the ledger is asked only about hits that could be returned.
type ranking struct {
	*search
	snap  *state.Snapshot
	hits  []*candidate // best first
	scale *scale       // nil unless it is for a prompt
}

type candidate struct {
	*backend.Hit
	answer  *answer
	shelf   backend.Shelf // as the store has it, until checked
	scored  bool          // its vector was compared with the query's
	words   wordindex.Score
	overlap wordindex.Overlap
	// It gets a place by its rank, which has its neighbours' credit, and is returned in order of merit.
	rank, merit float32

	wording wordindex.Wording // zero in a document search, which keeps repeats
	checked *label.Checked
	out     bool
}

func newRanking(s *search, snap *state.Snapshot, answers []*answer) *ranking {
	r := &ranking{search: s, snap: snap}
	taken := make(map[string]bool, len(answers)*s.wanted())
	for _, a := range answers {
		for i := range a.hits {
			if h := &a.hits[i]; !taken[h.ID] {
				taken[h.ID], r.hits = true, append(r.hits, r.candidateOf(h, a))
			}
		}
	}
	r.order()
	if s.forPrompt {
		r.scale = newScale(s, r.hits)
	}
	r.hits = slices.DeleteFunc(r.hits, func(c *candidate) bool {
		if label.Contains(s.shown, c.ID) {
			c.answer.repeats++
			return true
		}
		return s.forPrompt && !r.scale.bears(c)
	})
	if !s.Documents {
		for _, c := range r.hits {
			c.wording = wordindex.WordingOf(c.Text)
		}
	}
	return r
}

func (r *ranking) candidateOf(h *backend.Hit, a *answer) *candidate {
	c := &candidate{Hit: h, answer: a, shelf: cmp.Or(a.shelf, h.Shelf), scored: !a.unscored}
	if c.shelf != backend.ShelfVouching && c.shelf != backend.ShelfTrusted {
		c.shelf = backend.ShelfUntrusted
	}
	r.compare(c)
	return c
}

// order joins words and vectors. A vector's worth falls from the nearest hit to the one
// at twice the limit, so an embedder's scale does not matter.
func (r *ranking) order() {
	unscored := slices.IndexFunc(r.hits, func(c *candidate) bool { return !c.scored })
	scored := r.hits
	if unscored >= 0 {
		scored = r.hits[:unscored]
	}
	slices.SortStableFunc(scored, func(a, b *candidate) int { return cmp.Compare(b.Nearness, a.Nearness) })
	if r.Documents || len(r.hits) == 0 {
		return
	}
	near := scored[:min(len(scored), max(2*r.Limit, 16))]
	for _, c := range near {
		if floor := near[len(near)-1].Nearness; c.Nearness > floor {
			c.merit = vectorWeight * (c.Nearness - floor) / (near[0].Nearness - floor)
		}
	}
	for _, c := range r.hits {
		c.rank, c.merit = c.merit+c.words.Total, c.merit+c.words.Own
	}
	// No crowd of passable hits displaces the best match by words, or the best of all.
	if c := slices.MinFunc(r.hits, byWords); c.words.Own > 0 {
		c.rank = slices.MinFunc(r.hits, byRank).rank + 1
	}
	slices.MinFunc(r.hits, byMerit).rank = slices.MinFunc(r.hits, byRank).rank + 1
	slices.SortStableFunc(r.hits, byRank)
}

func byWords(a, b *candidate) int { return cmp.Compare(b.words.Own, a.words.Own) }
func byRank(a, b *candidate) int  { return cmp.Compare(b.rank, a.rank) }
func byMerit(a, b *candidate) int { return cmp.Compare(b.merit, a.merit) }

func (r *ranking) choose(ctx context.Context) ([]label.Checked, error) {
	if r.reranks() {
		if err := r.rerank(ctx); err != nil {
			return nil, err
		}
	}
	picked, err := r.pickChecked(ctx, r.Limit)
	if err != nil {
		return nil, err
	}
	if slices.SortStableFunc(picked, byMerit); !r.Documents {
		notesFirst(picked)
	}
	best := make([]label.Checked, len(picked))
	for i, c := range picked {
		best[i] = *c.checked
	}
	return best, nil
}

// pickChecked picks until all that it picks have passed the ledger.
func (r *ranking) pickChecked(ctx context.Context, limit int) ([]*candidate, error) {
	for round := 0; ; round++ {
		picked := r.pick(limit)
		unchecked := slices.DeleteFunc(slices.Clone(picked), isChecked)
		if len(unchecked) == 0 {
			return picked, nil
		}
		if round == 3 { // so many fail that it is quicker to check them all
			unchecked = slices.DeleteFunc(slices.Clone(r.hits), isChecked)
		}
		if err := r.check(ctx, unchecked); err != nil {
			return nil, err
		}
		r.hits = slices.DeleteFunc(r.hits, func(c *candidate) bool { return c.out })
	}
}

func isChecked(c *candidate) bool { return c.checked != nil }

// pick returns the best hits. Recall first gives a quarter of its places to
// memories that vouch for an identifier, and half to trusted ones of any sort.
func (r *ranking) pick(limit int) []*candidate {
	if r.Documents {
		return slices.Clone(r.hits[:min(limit, len(r.hits))])
	}
	chosen, n := make([]bool, len(r.hits)), 0
	fill := func(places int, shelves ...backend.Shelf) {
		for i := 0; i < len(r.hits) && n < places; i++ {
			if !chosen[i] && slices.Contains(shelves, r.hits[i].shelf) {
				chosen[i], n = true, n+1
			}
		}
	}
	fill(limit/4, backend.ShelfVouching)
	fill((limit+1)/2, backend.ShelfVouching, backend.ShelfTrusted)
	fill(limit, backend.ShelfVouching, backend.ShelfTrusted, backend.ShelfUntrusted)
	picked := make([]*candidate, 0, n)
	for i, c := range r.hits {
		if chosen[i] {
			picked = append(picked, c)
		}
	}
	return picked
}
