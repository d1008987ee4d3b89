package ledger

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// Each of the two tables keeps two generations, so together they hold about 48 MB at most.
const (
	recordBudget = 16 << 20
	keyBudget    = 8 << 20
	maxListed    = 1 << 17 // positions kept for one key
)

// The cache holds only what is committed and authenticated. What lies under a key in a
// range of positions changes only by erasure, so an answer from the database can be merged
// in whenever it arrives, unless the cache was dropped while it was on its way.
type cache struct {
	head  atomic.Pointer[head] // nil until first needed; changed under mu
	epoch atomic.Uint64        // counts drops; changed under mu
	hot   hot

	mu      sync.Mutex
	records generations[int64, loaded]
	keys    generations[Key, *listing]
}

// A loaded record comes with the size of its row.
type loaded struct {
	*Record
	size int
}

func (r loaded) cost() int {
	return 600 + r.size + 8*(len(r.Parents)+len(r.Targets)+len(r.Under))
}

// A listing holds every position under one key up to the head, except those in the gap.
type listing struct {
	positions      []int64 // ascending
	gapFrom, gapTo int64   // equal once it is complete
}

func (e *listing) cost() int { return 112 + 8*cap(e.positions) }

// generations is a map bounded by cost. When the young one is full the old one is
// thrown away, and what is read from the old one moves to the young one.
type generations[K comparable, V interface{ cost() int }] struct {
	young, old   map[K]V
	used, budget int
}

func (g *generations[K, V]) get(k K) (V, bool) {
	v, ok := g.young[k]
	if !ok {
		if v, ok = g.old[k]; ok {
			g.put(k, v)
		}
	}
	return v, ok
}

func (g *generations[K, V]) put(k K, v V) {
	delete(g.old, k)
	if cost := v.cost(); cost <= g.budget {
		g.spend(cost)
		g.young[k] = v
	}
}

func (g *generations[K, V]) spend(cost int) {
	if g.used += cost; g.used > g.budget {
		g.young, g.old, g.used = map[K]V{}, g.young, cost
	}
}

func (c *cache) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropLocked()
}

func (c *cache) dropLocked() {
	c.epoch.Add(1)
	c.hot.clear()
	c.records = generations[int64, loaded]{young: map[int64]loaded{}, budget: recordBudget}
	c.keys = generations[Key, *listing]{young: map[Key]*listing{}, budget: keyBudget}
}

// advance moves the head to h, given the records that lead up to it. If they do not
// reach back to the present head, or one is an erasure, all else is dropped.
func (c *cache) advance(h *head, tail []loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.head.Load()
	if old != nil && old.size >= h.size {
		return
	}
	defer c.head.Store(h)
	if old == nil || h.size-old.size > int64(len(tail)) {
		c.dropLocked()
		return
	}
	tail = tail[int64(len(tail))-(h.size-old.size):]
	if slices.ContainsFunc(tail, func(r loaded) bool { return r.Kind == Erase }) {
		c.dropLocked()
		return
	}
	for _, r := range tail {
		c.records.put(r.Pos, r)
		for _, keys := range [...][]Key{r.Keys, r.ValueKeys} {
			for _, k := range keys {
				c.hot.forget(&k)
				if e, ok := c.keys.get(k); ok {
					c.extend(e, r.Pos)
				}
			}
		}
	}
}

func (c *cache) extend(e *listing, pos int64) {
	n, before := len(e.positions), e.cost()
	if n > 0 && e.positions[n-1] == pos {
		return
	}
	if n >= maxListed {
		*e = listing{gapTo: pos}
	}
	e.positions = append(e.positions, pos)
	c.keys.spend(max(e.cost()-before, 0))
}

func (c *cache) record(pos int64) *Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, _ := c.records.get(pos)
	return r.Record
}

func (c *cache) keep(epoch uint64, r loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if epoch == c.epoch.Load() {
		c.records.put(r.Pos, r)
	}
}

// fill notes that page is all that lies under k in s, in the order of s.
func (c *cache) fill(epoch uint64, k Key, s store.Span, page []loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if epoch != c.epoch.Load() {
		return
	}
	e, ok := c.keys.get(k)
	if !ok {
		e = &listing{gapTo: c.head.Load().size}
		c.keys.put(k, e)
	}
	var found []int64
	for _, r := range page {
		c.records.put(r.Pos, r)
		if e.gapFrom <= r.Pos && r.Pos < e.gapTo {
			found = append(found, r.Pos)
		}
	}
	if s.Backward {
		slices.Reverse(found)
	}
	at, _ := slices.BinarySearch(e.positions, max(e.gapFrom, s.From))
	switch {
	case len(e.positions)+len(found) > maxListed:
		return
	case s.From <= e.gapFrom && e.gapFrom < s.To:
		e.gapFrom = min(s.To, e.gapTo)
	case s.From < e.gapTo && e.gapTo <= s.To:
		e.gapTo = s.From
	default: // it would split the gap in two
		return
	}
	before := e.cost()
	e.positions = slices.Insert(e.positions, at, found...)
	c.keys.spend(e.cost() - before)
}

// take copies into out the first records under k in s, for as long as the cache has
// them. It returns how many, and takes what it has answered off s.
func (c *cache) take(k Key, s *store.Span, out []*Record) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.keys.get(k)
	if !ok {
		return 0
	}
	from, to := s.From, s.To
	if e.gapFrom == e.gapTo {
		c.heat(k, e)
	} else if e.gapFrom < to && from < e.gapTo {
		if s.Backward {
			from = min(e.gapTo, to)
		} else {
			to = max(e.gapFrom, from)
		}
	}
	known := between(e.positions, from, to)
	for n := range known {
		pos := known[n]
		if s.Backward {
			pos = known[len(known)-1-n]
		}
		if n == len(out) {
			return n
		}
		r, ok := c.records.get(pos)
		if !ok {
			return n
		}
		out[n] = r.Record
		pass(s, pos)
	}
	if s.Backward {
		s.To = from
	} else {
		s.From = to
	}
	return len(known)
}

// between returns the part of an ascending list with from <= pos < to.
func between(list []int64, from, to int64) []int64 {
	if len(list) > 0 && list[len(list)-1] >= to {
		end, _ := slices.BinarySearch(list, to)
		list = list[:end]
	}
	if len(list) > 0 && list[0] < from {
		start, _ := slices.BinarySearch(list, from)
		list = list[start:]
	}
	return list
}

// pass takes off s all that comes up to and including pos.
func pass(s *store.Span, pos int64) {
	if s.Backward {
		s.To = pos
	} else {
		s.From = pos + 1
	}
}
