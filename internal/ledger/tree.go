package ledger

import (
	"context"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A tree is the right edge of the Merkle tree: all that it takes to append, and to find the root.
type tree struct {
	size int64
	edge []tlog.Hash // a hash for each full subtree, largest first
}

func (t tree) clone() tree { return tree{t.size, slices.Clone(t.edge)} }

// push adds a leaf, and returns the hash of the largest subtree that it completes.
func (t *tree) push(h tlog.Hash) tlog.Hash {
	for n := t.size; n&1 == 1; n >>= 1 {
		last := len(t.edge) - 1
		h, t.edge = tlog.NodeHash(t.edge[last], h), t.edge[:last]
	}
	t.edge = append(t.edge, h)
	t.size++
	return h
}

func (t tree) root() tlog.Hash {
	// TreeHash asks for exactly the edge, so it cannot fail.
	root, _ := tlog.TreeHash(t.size, tlog.HashReaderFunc(func([]int64) ([]tlog.Hash, error) { return t.edge, nil }))
	return root
}

// A head is the log at one size. It is not changed once shared.
type head struct {
	tree
	mac []byte // of the last row; salted, so a log that was cut and has grown again has another
}

// loadHead reads the head that the log had at a size. The hash of a large subtree is
// in the row that completed it, and the last few rows are read one by one.
func (k *keyring) loadHead(ctx context.Context, db store.Reader, size int64) (*head, error) {
	if size < 0 {
		return nil, altered.at(size - 1)
	}
	h, bad := &head{size: size - size%storedSubtree}, missing
	var want []int64
	for n := h.size; n > 0; n -= 1 << bits.TrailingZeros64(uint64(n)) {
		want = append(want, n-1)
	}
	slices.Reverse(want)
	for pos := h.size; pos < size; pos++ {
		want = append(want, pos)
	}
	var l leaf
	err := db.At(ctx, slices.Clone(want), func(row store.Row) bool {
		if row.Pos != want[0] {
			return false
		}
		completesLarge := row.Pos < h.size
		if k.authenticate(&l, row) != "" || !completesLarge && !l.fits(h.push(l.hash())) {
			bad = altered
			return false
		}
		if completesLarge {
			h.edge = append(h.edge, l.top())
		}
		h.mac, want = slices.Clone(row.MAC), want[1:]
		return len(want) > 0
	})
	if err == nil && len(want) > 0 {
		err = bad.at(want[0])
	}
	return h, err
}
