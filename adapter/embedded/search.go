package embedded

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tphakala/simd/f32"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/filter"
)

// A search is a query made ready to run.
type search struct {
	adapter.Query // with a unit Vector, and the Scopes to read
	filter        *filter.Filter
	codes         []int8
	sketch        sketch
	named         []*entry // those of IDs that it may return
}

func newSearch(q adapter.Query) (search, error) {
	if q.Limit < 0 {
		return search{}, fmt.Errorf("%w: a search for %d results", api.ErrInvalid, q.Limit)
	}
	if err := checkFinite(q.Vector); err != nil {
		return search{}, err
	}
	q.Vector = slices.Clone(q.Vector)
	normalize(q.Vector)
	q.Scopes = slices.DeleteFunc(slices.Clone(q.Scopes), func(s string) bool { return s == "" })
	if q.Documents && !q.ScopedOnly {
		q.Scopes = append(q.Scopes, "")
	}
	slices.Sort(q.Scopes)
	q.Scopes = slices.Compact(q.Scopes)
	f, err := filter.Parse(q.Filter)
	codes, sketch := appendCodes(nil, q.Vector)
	return search{Query: q, filter: f, codes: codes, sketch: sketch}, err
}

func (s *search) reads(p place) bool {
	if s.Documents && p.message {
		return false
	}
	return slices.Contains(s.Shelves, p.shelf) || len(s.Shelves) == 0 && p.shelf != adapter.ShelfRetired
}

// Search implements adapter.Backend. Of two hits with one score, the higher ID,
// which is the newer, comes first.
func (b *Backend) Search(ctx context.Context, queries []adapter.Query) ([][]adapter.Hit, error) {
	searches := make([]search, len(queries))
	var names []string
	for i, q := range queries {
		var err error
		if searches[i], err = newSearch(q); err != nil {
			return nil, err
		}
		names = append(names, searches[i].Scopes...)
	}
	var scopes map[string]*scope
	err := b.follower.use(ctx, func(c *conn) (err error) {
		scopes, err = b.index.current(c, names)
		for _, s := range searches {
			if err == nil && b.index.dimensions > 0 {
				err = checkSize(len(s.Vector), b.index.dimensions)
			}
		}
		if err == nil {
			for i := range searches {
				searches[i].findNamed(b.index)
			}
			b.index.mu.RLock() // before the next caller can change the scopes
		}
		return err
	})
	if err != nil {
		return nil, b.explain(ctx, err)
	}
	defer b.index.mu.RUnlock()
	hits, err := scan(ctx, searches, scopes)
	for i := range hits {
		if s := &searches[i]; len(s.IDs) > 0 && s.Limit > 0 {
			hits[i] = s.rankNamed()
		}
	}
	return hits, err
}

// findNamed looks up the IDs of a search. It needs the follower connection, which guards the index's entries.
func (s *search) findNamed(x *index) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(s.IDs))) {
		if e := x.entries[id]; e != nil && s.reads(e.place) && slices.Contains(s.Scopes, e.scope) {
			s.named = append(s.named, e)
		}
	}
}

func (s *search) rankNamed() []adapter.Hit {
	r := newRanking(s)
	for _, e := range s.named {
		r.consider(s, e.spot.vector, e)
	}
	return r.hits(s.Limit)
}

// A task is part of a group, for one search.
type task struct {
	search   int
	group    *group
	from, to int
}

// taskSize is in vector elements: enough work to be worth waking another core for.
const taskSize = 1 << 19

func plan(searches []search, scopes map[string]*scope) (tasks []task, work int) {
	for i, s := range searches {
		step := taskSize/max(1, len(s.Vector)) + 1
		for _, name := range s.Scopes {
			for p, g := range scopes[name].groups {
				if s.Limit == 0 || len(s.IDs) > 0 || !s.reads(p) {
					continue
				}
				work += len(g.spots) * len(s.Vector)
				for from := 0; from < len(g.spots); from += step {
					tasks = append(tasks, task{i, g, from, min(from+step, len(g.spots))})
				}
			}
		}
	}
	return tasks, work
}

// scan shares the tasks among the cores, and merges what each found.
func scan(ctx context.Context, searches []search, scopes map[string]*scope) ([][]adapter.Hit, error) {
	tasks, work := plan(searches, scopes)
	found := make([][]ranking, min(runtime.GOMAXPROCS(0), 1+work/(2*taskSize)))
	var next atomic.Int64
	worker := func(w int) {
		found[w] = make([]ranking, len(searches))
		for i := next.Add(1); i <= int64(len(tasks)) && ctx.Err() == nil; i = next.Add(1) {
			t := tasks[i-1]
			found[w][t.search].scan(&searches[t.search], t)
		}
	}
	var wg sync.WaitGroup
	for w := 1; w < len(found); w++ {
		wg.Go(func() { worker(w) })
	}
	worker(0)
	wg.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	hits := make([][]adapter.Hit, len(searches))
	for i, s := range searches {
		r := &found[0][i]
		for _, other := range found[1:] {
			r.best = append(r.best, other[i].best...)
		}
		hits[i] = r.hits(s.Limit)
	}
	return hits, nil
}

type candidate struct {
	*entry
	score float32
}

// A ranking gathers the best candidates. It sorts only when it has twice what it needs.
type ranking struct {
	best  []candidate
	floor float32 // no lower score can be a hit
}

func newRanking(s *search) ranking {
	return ranking{make([]candidate, 0, 2*min(s.Limit, 64)), cmp.Or(s.Threshold, -math.MaxFloat32)}
}

func (r *ranking) hits(limit int) []adapter.Hit {
	r.trim(limit)
	hits := make([]adapter.Hit, len(r.best))
	for n, c := range r.best {
		hits[n] = adapter.Hit{Point: c.point(), Score: c.score, Nearness: c.score}
	}
	return hits
}

func (r *ranking) scan(s *search, t task) {
	if r.best == nil {
		*r = newRanking(s)
	}
	var block [blockSize]float32
	for from := t.from; from < t.to; from += blockSize {
		ceilings := block[:min(blockSize, t.to-from)]
		t.group.ceilings(ceilings, from, s.codes, s.sketch)
		for i, ceiling := range ceilings {
			if ceiling >= r.floor {
				spot := t.group.spots[from+i]
				r.consider(s, spot.vector, spot.entries...)
			}
		}
	}
}

// consider takes entries that have one vector, in order of ID.
func (r *ranking) consider(s *search, vector []float32, entries ...*entry) {
	score := f32.DotProduct(vector, s.Vector)
	for i, taken := len(entries)-1, 0; i >= 0 && taken < s.Limit && score >= r.floor; i-- {
		e := entries[i]
		if !s.filter.Match(e.id, e.text, e.metadata) {
			continue
		}
		if r.best, taken = append(r.best, candidate{e, score}), taken+1; len(r.best)/2 >= s.Limit {
			r.trim(s.Limit)
			r.floor = r.best[s.Limit-1].score
		}
	}
}

func (r *ranking) trim(limit int) {
	slices.SortFunc(r.best, func(a, b candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(b.id, a.id)
	})
	r.best = r.best[:min(limit, len(r.best))]
}
