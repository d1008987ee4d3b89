package ledger

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
)

const (
	recordBudget = 32 << 20
	pageBudget   = 24 << 20
)

// The cache holds only what is committed and authenticated.
type cache struct {
	// The first three change under mu. The index always covers the head.
	head  atomic.Pointer[head] // nil until first needed
	index atomic.Pointer[index]
	epoch atomic.Uint64 // counts erasures, so that a record read before an erasure is not kept after it

	mu      sync.Mutex
	records *recent[loaded]
	pages   *recent[*lookup.Page]
}

func newCache() *cache {
	return &cache{records: newRecent[loaded](recordBudget), pages: newRecent[*lookup.Page](pageBudget)}
}

// A loaded record comes with the size of its row.
type loaded struct {
	*Record
	size int
}

// Size is about the number of bytes that the record takes in memory.
func (r loaded) Size() int {
	return 700 + r.size + 8*(len(r.Parents)+len(r.Targets)+len(r.Under))
}

func isErasure(r loaded) bool { return r.Kind == Erase }

// recent keeps the values that were used last, up to a number of bytes.
type recent[V interface{ Size() int }] struct {
	mu           sync.Mutex
	lru          *simplelru.LRU[int64, V]
	used, budget int
}

func newRecent[V interface{ Size() int }](budget int) *recent[V] {
	c := &recent[V]{budget: budget}
	c.lru, _ = simplelru.NewLRU(math.MaxInt, func(_ int64, v V) { c.used -= v.Size() }) // fails only for a size below one
	return c
}

func (c *recent[V]) Get(k int64) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lru.Get(k)
}

func (c *recent[V]) Put(k int64, v V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lru.Remove(k)
	c.lru.Add(k, v)
	for c.used += v.Size(); c.used > c.budget; {
		c.lru.RemoveOldest()
	}
}

func (c *recent[V]) remove(keys []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range keys {
		c.lru.Remove(k)
	}
}

func (c *recent[V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lru.Purge()
}

func (c *cache) record(pos int64) *Record {
	r, _ := c.records.Get(pos)
	return r.Record
}

// keep adds records that were read since the epoch was.
func (c *cache) keep(epoch uint64, records []loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := 0; i < len(records) && epoch == c.epoch.Load(); i++ {
		c.records.Put(records[i].Pos, records[i])
	}
}

// advance moves the head to h, given the records that lead up to it. If they do not reach
// back to the present head, the lookup tree must cover those that they leave out.
func (c *cache) advance(h *head, tail []loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.head.Load()
	if old != nil && old.size >= h.size {
		return
	}
	defer c.head.Store(h)
	unbroken := old != nil && h.size-old.size <= int64(len(tail))
	if unbroken {
		tail = tail[int64(len(tail))-(h.size-old.size):]
	}
	c.index.Store(c.index.Load().with(tail))
	if !unbroken {
		c.epoch.Add(1)
		c.records.clear()
		return
	}
	for _, r := range tail {
		if c.records.Put(r.Pos, r); isErasure(r) {
			c.epoch.Add(1)
			c.records.remove(r.Targets)
		}
	}
}

// rebase adopts the lookup tree of the first size records, unless it has a later one.
func (c *cache) rebase(size int64, root lookup.Root) {
	c.mu.Lock()
	defer c.mu.Unlock()
	x := &index{size: size, root: root}
	if old := c.index.Load(); old != nil && old.size >= size {
		return
	} else if old != nil {
		x.tail = slices.DeleteFunc(slices.Clone(old.tail), func(e lookup.Entry) bool { return e.Pos < size })
	}
	c.index.Store(x)
}
