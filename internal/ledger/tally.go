package ledger

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A tally is a hash of a set of keys with positions that does not depend on their order: the sum of
// their CBC-MACs under a key that is new for each audit, so that no set can be made to match.
type tally struct {
	cipher cipher.Block
	sum    uint64
	buf    [aes.BlockSize]byte
}

func newTally(secret []byte) *tally {
	block, err := aes.NewCipher(secret)
	if err != nil {
		panic(err) // only for a key of the wrong length
	}
	return &tally{cipher: block}
}

func (t *tally) add(key []byte, pos int64) {
	b := t.buf[:]
	binary.BigEndian.PutUint64(b, uint64(pos))
	binary.BigEndian.PutUint64(b[8:], uint64(len(key)))
	t.cipher.Encrypt(b, b)
	subtle.XORBytes(b, b, key)
	t.cipher.Encrypt(b, b)
	t.sum += binary.BigEndian.Uint64(b)
}

func (t *tally) addEntries(entries ...lookup.Entry) {
	var tag [8]byte
	for _, e := range entries {
		binary.BigEndian.PutUint64(tag[:], e.Tag)
		t.add(tag[:], e.Pos)
	}
}

// checkLookup checks that the lookup table holds the signed tree and nothing else,
// and that the tree lists what the records call for.
func (a *audit) checkLookup(ctx context.Context, db store.Reader, stored *tally) error {
	var pages int64
	err := lookup.Reader{Store: db}.All(ctx, a.stored.lookup.Ref, func(id int64, page []byte, entries []lookup.Entry) error {
		stored.addEntries(entries...)
		if pages++; a.eachPage == nil {
			return nil
		}
		return a.eachPage(id, page)
	})
	if err != nil {
		return asDamage(err)
	}
	rows, err := db.CountPages(ctx)
	for pos := range a.erased.without(nil) {
		a.listed.addEntries(lookup.Entry{Tag: erasedTag, Pos: pos})
	}
	switch {
	case err != nil:
		return err
	case rows != pages:
		return tampered("the lookup table has %d rows, and should have %d", rows, pages)
	case len(a.problems) == 0 && stored.sum != a.listed.sum:
		return errLookupDiffers
	}
	return nil
}

var errLookupDiffers = tampered("the lookup rows are not those that the records call for")
