package embedded

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/colorfast/colorfast/adapter"
)

type candidate struct {
	*entry
	score float32
}

// A ranking gathers the best candidates. It sorts only when it has half as many again as it needs.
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

var ceilingRoom = sync.Pool{New: func() any { return new([maxTaskSpots]float32) }}

func (r *ranking) scan(s *search, t task) {
	if r.best == nil {
		*r = newRanking(s)
	}
	room := ceilingRoom.Get().(*[maxTaskSpots]float32)
	defer ceilingRoom.Put(room)
	ceilings, spots := room[:t.to-t.from], t.group.spots[t.from:t.to]
	for from := 0; from < len(ceilings); from += blockSize {
		t.group.ceilings(ceilings[from:min(from+blockSize, len(ceilings))], t.from+from, s.codes, s.sketch)
	}
	// Each vector that is read is a miss of the processor's cache. Starting with likely ones raises the floor early.
	if part := len(ceilings) / s.Limit; len(r.best) < s.Limit && part > 1 {
		for from := 0; from+part <= len(ceilings); from += part {
			i := from + f32.MaxIdx(ceilings[from:from+part])
			r.consider(s, spots[i].vector, spots[i].entries...)
			ceilings[i] = float32(math.NaN()) // which reaches no floor
		}
		r.raiseFloor(s.Limit)
	}
	for i, ceiling := range ceilings {
		if ceiling >= r.floor {
			r.consider(s, spots[i].vector, spots[i].entries...)
		}
	}
}

// consider takes entries that have one vector, in order of ID.
func (r *ranking) consider(s *search, vector []float32, entries ...*entry) {
	score := f32.DotProduct(vector, s.unit)
	for i, taken := len(entries)-1, 0; i >= 0 && taken < s.Limit && score >= r.floor; i-- {
		e := entries[i]
		if !s.filter.Match(e.id, e.text, e.metadata) {
			continue
		}
		if r.best, taken = append(r.best, candidate{e, score}), taken+1; len(r.best)-s.Limit > s.Limit/2 {
			r.raiseFloor(s.Limit)
		}
	}
}

func (r *ranking) raiseFloor(limit int) {
	if len(r.best) >= limit {
		r.trim(limit)
		r.floor = r.best[limit-1].score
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
