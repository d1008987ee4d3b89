package ledger

import (
	"iter"
	"math/bits"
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
