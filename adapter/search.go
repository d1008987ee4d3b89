package adapter

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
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
		s := newSieve(v, who, &q, answers, shelves, shown)
		best, err := s.choose(ctx)
		if err != nil {
			return nil, nil, err
		}
		short := false
		for i, answer := range answers {
			// Repeats are worth one more round; a long history could hold any number of them.
			left := len(answer) - s.refused[i] - s.repeats[i]
			short = short || len(answer) >= limit && (left < q.Limit && s.refused[i] > 0 || left < (q.Limit+3)/4 && round == 0)
		}
		if !short || limit >= q.Limit+maxSkipped {
			return best, v, nil
		}
	}
}
