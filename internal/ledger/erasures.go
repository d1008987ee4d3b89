package ledger

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/bits"
	"sync"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// positions is a set, 64 to a word.
type positions map[int64]uint64

func (p positions) add(pos int64)      { p[pos>>6] |= 1 << (pos & 63) }
func (p positions) has(pos int64) bool { return p[pos>>6]&(1<<(pos&63)) != 0 }

// without yields, in any order, those that are not in q.
func (p positions) without(q positions) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, word := range p {
			for word &^= q[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 + int64(bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// erasures holds the targets of the Erase records before next. They are read on first need.
type erasures struct {
	mu      sync.Mutex
	next    int64
	targets positions
}

// checkErased checks that some record erased the one at pos. That record may be newer
// than the View that asks.
func (l *Ledger) checkErased(ctx context.Context, pos int64) error {
	e := &l.erasures
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.targets.has(pos) {
		return nil
	}
	if e.targets == nil {
		e.targets = positions{}
	}
	var bad error
	err := l.db.Under(ctx, l.eraseKey[:], store.Span{From: e.next, To: math.MaxInt64, Limit: math.MaxInt64}, func(row store.Row) bool {
		var r *Record
		if r, bad = l.decode(row); bad == nil && r.Kind != Erase {
			bad = notItsKey.at(row.Pos)
		}
		if bad != nil {
			return false
		}
		for _, target := range r.Targets {
			e.targets.add(target)
		}
		e.next = row.Pos + 1
		return true
	})
	if e.targets.has(pos) {
		return nil
	}
	if err = errors.Join(err, bad); err != nil {
		return err
	}
	return detailLost.at(pos)
}
