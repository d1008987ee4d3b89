package ledger

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

const tallyShift = 10 // a tally has a sum for each 1,024 positions

// A tally is a hash of a set of lookup rows that does not depend on their order: the sum of
// their CBC-MACs under a key that is new for each audit, so that no set can be made to match.
type tally struct {
	cipher cipher.Block
	sums   map[int64]uint64
	buf    [aes.BlockSize]byte
}

func newTally(secret []byte) *tally {
	block, err := aes.NewCipher(secret)
	if err != nil {
		panic(err) // only for a key of the wrong length
	}
	return &tally{cipher: block, sums: map[int64]uint64{}}
}

func (t *tally) add(key []byte, pos int64) {
	b := t.buf[:]
	binary.BigEndian.PutUint64(b, uint64(pos))
	binary.BigEndian.PutUint64(b[8:], uint64(len(key)))
	t.cipher.Encrypt(b, b)
	subtle.XORBytes(b, b, key)
	t.cipher.Encrypt(b, b)
	t.sums[pos>>tallyShift] += binary.BigEndian.Uint64(b)
}

// checkLinks compares the stored lookup rows with those that the records call for,
// and reads again only the stretches of the log where they differ.
func (a *audit) checkLinks(ctx context.Context, db store.Reader, stored *tally) error {
	differ := stored.sums
	for block, sum := range a.links.sums {
		differ[block] -= sum
	}
	maps.DeleteFunc(differ, func(_ int64, sum uint64) bool { return sum == 0 })
	// Some stretches differ only by records that are already reported.
	for blocks := range slices.Chunk(slices.Sorted(maps.Keys(differ)), maxProblems) {
		if err := a.nameLinks(ctx, db, blocks); err != nil {
			return err
		}
		if a.trim(); len(a.problems) == maxProblems && a.problems[maxProblems-1].pos>>tallyShift <= blocks[len(blocks)-1] {
			break
		}
	}
	return nil
}

func (a *audit) nameLinks(ctx context.Context, db store.Reader, blocks []int64) error {
	type link struct {
		key string
		pos int64
	}
	want := map[link]bool{}
	for _, block := range blocks {
		s := store.Span{From: block << tallyShift, To: (block + 1) << tallyShift, Limit: 1 << tallyShift}
		err := db.Range(ctx, s, func(row store.Row) bool {
			if a.bad.has(row.Pos) {
				return true
			}
			checkContent(&a.record, row) // it has passed once
			for _, k := range a.l.lookupKeys(a.keys, &a.record) {
				want[link{string(k[:]), row.Pos}] = true
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	err := db.Links(ctx, func(key []byte, pos int64) {
		if _, ok := slices.BinarySearch(blocks, pos>>tallyShift); !ok {
			return
		}
		switch row := (link{string(key), pos}); {
		case want[row]:
			delete(want, row)
		case pos < 0 || pos >= a.total:
			a.flag(pos, "has a lookup row, but is not in the log")
		default:
			a.flag(pos, notItsKey)
		}
	})
	for row := range want {
		a.flag(row.pos, "has lost a lookup row")
	}
	return err
}
