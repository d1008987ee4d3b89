package adapter

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

const (
	pageSize = 512
	// maxSkipped is how many hits a search passes over, when the ledger drops them, before it gives up.
	maxSkipped = 16_384
)

// Search implements api.Store.
func (m *Monitor) Search(ctx context.Context, q api.Query) (_ []api.Memory, err error) {
	defer classifyInto(&err)
	who, err := m.readerFor(q.Run, q.Scope, q.Shared)
	if err != nil {
		return nil, err
	}
	switch {
	case q.Limit > api.MaxBatch:
		return nil, fmt.Errorf("%w: a search returns at most %d results", api.ErrTooLarge, api.MaxBatch)
	case q.Limit < 1:
		return nil, invalid("a search's limit must be 1 or more")
	}
	if q.Vector, err = m.embed(ctx, q.Text, q.Vector); err != nil {
		return nil, err
	}
	if len(q.Vector) == 0 {
		return nil, invalid("a search needs a text or a vector")
	}
	hits, _, err := m.search(ctx, who, q, nil)
	if err != nil {
		return nil, err
	}
	return m.show(ctx, q.Run, hits)
}

// readerFor returns who reads: a scope, or a run and the scopes that it may read.
func (m *Monitor) readerFor(run, scope string, shared []string) (reader, error) {
	who := reader{scope: scope}
	if run != "" {
		r, err := m.lookup(run, false)
		if err != nil {
			return who, err
		}
		if who = r.reader; !who.reads(cmp.Or(scope, who.scope)) {
			return who, invalid("a run reads only its own scope and its shared ones")
		}
	}
	who.shared = otherScopes(who.scope, slices.Concat(who.shared, shared))
	return who, checkScopes(who.scope, who.shared)
}

// show returns memories, once the run, if there is one, has seen them.
func (m *Monitor) show(ctx context.Context, run string, memories []found) ([]api.Memory, error) {
	if run == "" {
		return plain(memories), nil
	}
	r, err := m.acquire(run)
	if err != nil {
		return nil, err
	}
	defer r.unlock()
	v, err := m.look(ctx, r.mind)
	if err != nil {
		return nil, err
	}
	return r.seeAll(v, memories, false), nil
}

func (m *Monitor) embed(ctx context.Context, text string, have []float32) ([]float32, error) {
	vector, err := api.EmbedText(ctx, m.config.Embedder, text, have)
	if err != nil || len(vector) == 0 {
		return nil, err
	}
	return vector, m.checkVector(vector)
}

func (m *Monitor) checkVector(vector []float32) error {
	if want := m.config.Dimensions; want != 0 && len(vector) != want {
		return fmt.Errorf("%w: got %d dimensions, and the store has %d", api.ErrDimensions, len(vector), want)
	}
	var sum float32
	for _, x := range vector {
		sum += x - x
	}
	if math.IsNaN(float64(sum)) {
		return invalid("a vector holds a number that is not finite")
	}
	return nil
}

type hit struct {
	found
	nearness float32
	shelf    Shelf
}

// search asks the store for more and more hits, until enough of them pass the ledger.
// Recall leaves out the texts in shown. The view is newer than every hit.
func (m *Monitor) search(ctx context.Context, who reader, q api.Query, shown []found) ([]found, *view, error) {
	shelves := [][]Shelf{{ShelfVouching}, {ShelfTrusted}, {ShelfUntrusted}}
	switch {
	case q.Documents && q.MinTrust.Taints():
		shelves = [][]Shelf{nil}
	case q.Documents:
		shelves = [][]Shelf{{ShelfVouching, ShelfTrusted}}
	case !q.MinTrust.Taints():
		shelves = shelves[:2]
	}
	limit := q.Limit + min(len(shown), q.Limit)
	for round := 0; ; round, limit = round+1, limit*4 {
		queries := make([]Query, len(shelves))
		for i := range queries {
			queries[i] = Query{Vector: q.Vector, Scopes: who.scopes(), Documents: q.Documents, Shelves: shelves[i],
				Filter: q.Filter, Threshold: q.Threshold, Limit: limit}
		}
		answers, err := m.backend.Search(ctx, queries)
		if err != nil {
			return nil, nil, err
		}
		v, err := m.view(ctx)
		if err != nil {
			return nil, nil, err
		}
		s := sieve{view: v, who: who, query: q, taken: map[string]bool{}, texts: map[wording]bool{}}
		for _, f := range shown {
			s.taken[f.ID], s.texts[wordingOf(f)] = true, true
		}
		short := false
		for _, answer := range answers {
			kept, dropped, err := s.sift(ctx, answer)
			if err != nil {
				return nil, nil, err
			}
			// Repeats are worth one more round; a long history could hold any number of them.
			short = short || len(answer) >= limit && (kept < q.Limit && dropped > 0 || kept < (q.Limit+3)/4 && round == 0)
		}
		if !short || limit >= q.Limit+maxSkipped {
			return s.choose(), v, nil
		}
	}
}

// A sieve keeps the hits that the ledger lets a reader see.
type sieve struct {
	*view
	who   reader
	query api.Query
	taken map[string]bool
	texts map[wording]bool
	hits  []hit
}

// A wording is equal for memories that tell the model nothing new. An untrusted copy never hides a trusted text.
type wording struct {
	text  string
	trust provenance.Trust
}

func wordingOf(f found) wording { return wording{f.Text, f.Label.Trust} }

// sift takes up to the query's limit from one answer, and counts the hits that the ledger refuses.
func (s *sieve) sift(ctx context.Context, answer []Hit) (kept, dropped int, err error) {
	q := &s.query
	answer = slices.DeleteFunc(answer, func(h Hit) bool {
		// The store's word is enough to leave a point out.
		return s.taken[h.ID]
	})
	ids := make([]string, len(answer))
	for i, h := range answer {
		ids[i] = h.ID
	}
	states, err := s.storedAll(ids)
	if err != nil {
		return 0, 0, err
	}
	for i := 0; i < len(answer) && kept < q.Limit; i++ {
		h, state := &answer[i], states[i]
		var f found
		switch {
		case state.Record == nil && q.Documents && !h.Message && (h.Scope == "" || s.who.reads(h.Scope)):
			f.Memory = api.Memory{ID: h.ID, Text: h.Text, Metadata: h.Metadata, Status: api.Unrecorded}
		case state.live() && s.who.reads(state.Detail.Scope) && (!q.Documents || state.Detail.Role == ""):
			f = s.check(ctx, s.who, state, &h.Point)
		}
		switch {
		case f.Status == "" || f.Label.Trust < q.MinTrust:
			dropped++
		case !s.taken[h.ID] && (q.Documents || !s.texts[wordingOf(f)]):
			shelf := ShelfUntrusted
			if !f.Label.Trust.Taints() {
				shelf = state.shelf()
			}
			f.Score, s.taken[h.ID] = h.Score, true
			if !q.Documents {
				s.texts[wordingOf(f)] = true
			}
			s.hits, kept = append(s.hits, hit{f, h.Nearness, shelf}), kept+1
		}
	}
	return kept, dropped, nil
}

// choose returns the nearest hits. Recall first gives a quarter of its places to
// memories that vouch for an identifier, and half to trusted ones of any sort.
func (s *sieve) choose() []found {
	slices.SortStableFunc(s.hits, func(a, b hit) int { return cmp.Compare(b.nearness, a.nearness) })
	chosen, n := make([]bool, len(s.hits)), 0
	fill := func(places int, shelves ...Shelf) {
		for i := 0; i < len(s.hits) && n < places; i++ {
			if !chosen[i] && slices.Contains(shelves, s.hits[i].shelf) {
				chosen[i], n = true, n+1
			}
		}
	}
	limit := s.query.Limit
	if !s.query.Documents {
		fill(limit/4, ShelfVouching)
		fill((limit+1)/2, ShelfVouching, ShelfTrusted)
	}
	fill(limit, ShelfVouching, ShelfTrusted, ShelfUntrusted)
	best := make([]found, 0, n)
	for i := range s.hits {
		if chosen[i] {
			best = append(best, s.hits[i].found)
		}
	}
	return best
}
