package recall

import (
	"context"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
	"github.com/colorfast/colorfast/internal/filter"
)

// maxSkipped is how many hits a search passes over, when the ledger drops them, before it gives up.
const maxSkipped = 16_384

// CheckQuery checks a query that has been given its vector.
func (s *Service) CheckQuery(q api.Query) error {
	switch {
	case q.Limit > api.MaxBatch:
		return fmt.Errorf("%w: a search returns at most %d results", api.ErrTooLarge, api.MaxBatch)
	case q.Limit < 1:
		return check.Invalid("a search's limit must be 1 or more")
	case len(q.Vector) == 0 && check.Blank(q.Text):
		return check.Invalid("a search needs a text or a vector")
	}
	return s.CheckVector(q.Text, q.Vector)
}

// A search is one query under way. With no vector, it goes by words alone.
type search struct {
	*Service
	api.Query
	who       state.Reader
	shown     []label.Checked // their texts take no place
	forPrompt bool
	matches   map[string]match // by scope

	shownWordings []wordindex.Wording // of shown, once needed
}

// Search returns the memories that best suit a query.
func (s *Service) Search(ctx context.Context, who state.Reader, q api.Query) (best []label.Checked, err error) {
	var snap *state.Snapshot
	if !q.Documents {
		if snap, err = s.State.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	best, _, err = (&search{Service: s, Query: q, who: who}).run(ctx, snap)
	return best, err
}

// ForPrompt is Search for a request that did not ask for memories. It leaves out the texts that are
// shown already, and what does not bear on the request. The snapshot that it returns is newer than every hit.
func (s *Service) ForPrompt(ctx context.Context, snap *state.Snapshot, who state.Reader, q api.Query, shown []label.Checked) ([]label.Checked, *state.Snapshot, error) {
	return (&search{Service: s, Query: q, who: who, shown: shown, forPrompt: true}).run(ctx, snap)
}

// wanted is how many hits of each sort to ask for at first.
func (s *search) wanted() int {
	if s.reranks() {
		return rerankDepth * s.Limit
	}
	return s.Limit + min(len(s.shown), s.Limit)
}

// run asks the store for more and more hits, until enough of them pass the ledger.
func (s *search) run(ctx context.Context, snap *state.Snapshot) ([]label.Checked, *state.Snapshot, error) {
	defer func() {
		for _, m := range s.matches {
			m.scores.Release()
		}
	}()
	byWords, err := s.matchWords(ctx, snap)
	if err != nil {
		return nil, nil, err
	}
	for round, limit := 0, s.wanted(); ; round, limit = round+1, limit*4 {
		answers, err := s.ask(ctx, limit, byWords)
		if err != nil {
			return nil, nil, err
		}
		if snap, err = s.State.Snapshot(ctx); err != nil {
			return nil, nil, err
		}
		r := newRanking(s, snap, answers)
		best, err := r.choose(ctx)
		if err != nil {
			return nil, nil, err
		}
		short := slices.ContainsFunc(answers, func(a *answer) bool { return a.short(s.Limit, limit, round) })
		if !short || limit >= s.Limit+maxSkipped {
			return best, snap, nil
		}
	}
}

// An answer is the hits of one query to the store, and what became of them.
type answer struct {
	hits     []backend.Hit
	shelf    backend.Shelf // empty for the hits that words proposed
	unscored bool          // the store did not compare them with the vector

	refused int // by the ledger
	repeats int // of a text that has a place already
}

// short reports whether a longer answer is likely to give more.
func (a *answer) short(wanted, asked, round int) bool {
	if a.shelf == "" || len(a.hits) < asked {
		return false
	}
	left := len(a.hits) - a.refused - a.repeats
	// Repeats are worth one more round; a long history could hold any number of them.
	return a.refused > 0 && left < wanted || round == 0 && left < (wanted+3)/4
}

func (s *search) shelves() [][]backend.Shelf {
	switch {
	case len(s.Vector) == 0:
		return nil
	case s.Documents && s.MinTrust.Taints():
		return [][]backend.Shelf{nil}
	case s.Documents:
		return [][]backend.Shelf{{backend.ShelfVouching, backend.ShelfTrusted}}
	case !s.MinTrust.Taints():
		return [][]backend.Shelf{{backend.ShelfVouching}, {backend.ShelfTrusted}}
	}
	return [][]backend.Shelf{{backend.ShelfVouching}, {backend.ShelfTrusted}, {backend.ShelfUntrusted}}
}

// ask gets the nearest hits of each shelf, and those that words proposed, in one request.
func (s *search) ask(ctx context.Context, limit int, byWords []string) ([]*answer, error) {
	shelves := s.shelves()
	if len(shelves) == 0 {
		named, err := s.get(ctx, byWords)
		return []*answer{named}, err
	}
	base := backend.Query{Vector: s.Vector, Scopes: s.who.Scopes(), Documents: s.Documents, ScopedOnly: !s.Unrecorded, Filter: s.Filter, Threshold: s.Threshold, Limit: limit}
	var queries []backend.Query
	var answers []*answer
	for _, on := range shelves {
		q, a := base, &answer{shelf: backend.ShelfUntrusted}
		if q.Shelves = on; len(on) > 0 {
			a.shelf = on[0]
		}
		queries, answers = append(queries, q), append(answers, a)
	}
	if len(byWords) > 0 {
		base.IDs, base.Limit = byWords, len(byWords)
		queries, answers = append(queries, base), append(answers, &answer{})
	}
	lists, err := s.Backend.Search(ctx, queries)
	if err != nil {
		return nil, err
	}
	for i := range min(len(lists), len(answers)) {
		answers[i].hits = lists[i]
	}
	ignored := len(byWords) > 0 && slices.ContainsFunc(answers[len(answers)-1].hits, func(h backend.Hit) bool { return !slices.Contains(byWords, h.ID) })
	if !ignored {
		return answers, nil
	}
	named, err := s.get(ctx, byWords)
	return append(answers, named), err
}

// get is for when the store cannot score the hits that words proposed. None of them is known to pass a threshold.
func (s *search) get(ctx context.Context, ids []string) (*answer, error) {
	named := &answer{unscored: true}
	where, err := filter.Parse(s.Filter)
	if err != nil || len(ids) == 0 || s.Threshold != 0 {
		return named, err
	}
	points, err := s.Backend.Get(ctx, ids, false)
	for _, p := range points {
		if where.Match(p.ID, p.Text, string(p.Metadata)) {
			named.hits = append(named.hits, backend.Hit{Point: p})
		}
	}
	return named, err
}
