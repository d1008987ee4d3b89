package recall

import (
	"context"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// maxSkipped is how many hits a search passes over, when the ledger drops them, before it gives up.
const maxSkipped = 16_384

// Prepare checks a query, and gives it a vector.
func (s *Service) Prepare(ctx context.Context, q api.Query) (_ api.Query, err error) {
	switch {
	case q.Limit > api.MaxBatch:
		return q, fmt.Errorf("%w: a search returns at most %d results", api.ErrTooLarge, api.MaxBatch)
	case q.Limit < 1:
		return q, check.Invalid("a search's limit must be 1 or more")
	}
	if q.Vector, err = s.Embed(ctx, q.Text, q.Vector); err != nil {
		return q, err
	}
	if len(q.Vector) == 0 {
		return q, check.Invalid("a search needs a text or a vector")
	}
	return q, nil
}

// Search asks the store for more and more hits, until enough of them pass the ledger.
// Recall leaves out the texts in shown. The snapshot is newer than every hit.
func (s *Service) Search(ctx context.Context, who state.Reader, q api.Query, shown []label.Checked) ([]label.Checked, *state.Snapshot, error) {
	shelves := [][]backend.Shelf{{backend.ShelfVouching}, {backend.ShelfTrusted}, {backend.ShelfUntrusted}}
	switch {
	case q.Documents && q.MinTrust.Taints():
		shelves = [][]backend.Shelf{nil}
	case q.Documents:
		shelves = [][]backend.Shelf{{backend.ShelfVouching, backend.ShelfTrusted}}
	case !q.MinTrust.Taints():
		shelves = shelves[:2]
	}
	limit := q.Limit + min(len(shown), q.Limit)
	for round := 0; ; round, limit = round+1, limit*4 {
		queries := make([]backend.Query, len(shelves))
		for i := range queries {
			queries[i] = backend.Query{Vector: q.Vector, Scopes: who.Scopes(), Documents: q.Documents, Shelves: shelves[i],
				Filter: q.Filter, Threshold: q.Threshold, Limit: limit}
		}
		answers, err := s.Backend.Search(ctx, queries)
		if err != nil {
			return nil, nil, err
		}
		snap, err := s.State.Snapshot(ctx)
		if err != nil {
			return nil, nil, err
		}
		r := newRanking(s.Store, snap, who, &q, answers, shelves, shown)
		best, err := r.choose(ctx)
		if err != nil {
			return nil, nil, err
		}
		short := false
		for i, answer := range answers {
			// Repeats are worth one more round; a long history could hold any number of them.
			left := len(answer) - r.refused[i] - r.repeats[i]
			short = short || len(answer) >= limit && (left < q.Limit && r.refused[i] > 0 || left < (q.Limit+3)/4 && round == 0)
		}
		if !short || limit >= q.Limit+maxSkipped {
			return best, snap, nil
		}
	}
}
