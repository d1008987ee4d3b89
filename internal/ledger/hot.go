package ledger

import "sync/atomic"

const (
	hotSlots = 4096
	hotCost  = 3 << 10 // for one slot's records, so that all of them hold 12 MB at most
)

// hot stands in front of the cache, and answers without a lock for keys that have few
// records or none, which is what a decision asks about. It is written under the cache's
// lock, and a key's slot is emptied before the head moves past a record that has the key.
type hot [hotSlots]atomic.Pointer[answer]

// An answer is all the records under a key. It is never changed.
type answer struct {
	key     Key
	records []*Record
}

// slot looks at both ends of a key, since only the end of a UUID is random.
func (h *hot) slot(k *Key) *atomic.Pointer[answer] {
	return &h[(int(k[0]^k[14])<<8|int(k[1]^k[15]))%hotSlots]
}

func (h *hot) get(k *Key) *answer {
	if a := h.slot(k).Load(); a != nil && a.key == *k {
		return a
	}
	return nil
}

func (h *hot) forget(k *Key) {
	if h.get(k) != nil {
		h.slot(k).Store(nil)
	}
}

func (h *hot) clear() {
	for i := range h {
		if h[i].Load() != nil {
			h[i].Store(nil)
		}
	}
}

// heat gives a complete listing a slot, if its records are at hand and small enough.
func (c *cache) heat(k Key, e *listing) {
	var buf [4]*Record
	if len(e.positions) > len(buf) || c.hot.get(&k) != nil {
		return
	}
	cost := 0
	for i, pos := range e.positions {
		r, ok := c.records.get(pos)
		if !ok {
			return
		}
		buf[i], cost = r.Record, cost+r.cost()
	}
	if cost <= hotCost {
		c.hot.slot(&k).Store(&answer{k, append([]*Record(nil), buf[:len(e.positions)]...)})
	}
}
