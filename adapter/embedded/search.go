package embedded

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/filter"
)

// A search is a query made ready to run.
type search struct {
	adapter.Query // with the Scopes to read
	*probe
	filter *filter.Filter
	named  []*entry // those of IDs that it may return
}

// A probe is a query's vector made ready to scan with.
type probe struct {
	unit   []float32
	codes  []int8
	sketch sketch
}

func newProbe(vector []float32) (*probe, error) {
	p := &probe{unit: slices.Clone(vector)}
	if !normalize(p.unit) {
		return nil, errNotFinite
	}
	p.codes, p.sketch = appendCodes(nil, p.unit)
	return p, nil
}

func newSearch(q adapter.Query, p *probe) (search, error) {
	if q.Limit < 0 {
		return search{}, fmt.Errorf("%w: a search for %d results", api.ErrInvalid, q.Limit)
	}
	q.Scopes = slices.DeleteFunc(slices.Clone(q.Scopes), func(s string) bool { return s == "" })
	if q.Documents && !q.ScopedOnly {
		q.Scopes = append(q.Scopes, "")
	}
	slices.Sort(q.Scopes)
	q.Scopes = slices.Compact(q.Scopes)
	f, err := filter.Parse(q.Filter)
	return search{Query: q, probe: p, filter: f}, err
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
	var p *probe
	for i, q := range queries {
		var err error
		if i == 0 || !slices.Equal(q.Vector, queries[i-1].Vector) {
			if p, err = newProbe(q.Vector); err != nil {
				return nil, err
			}
		}
		if searches[i], err = newSearch(q, p); err != nil {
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

const maxTaskSpots = 2048

func plan(searches []search, scopes map[string]*scope) (tasks []task, work int) {
	for i, s := range searches {
		step := min(taskSize/max(1, len(s.Vector))+1, maxTaskSpots)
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
