package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// Copy writes src, as it stands at one moment, to a database that holds no ledger. It
// verifies src as it goes, and stores all of it or nothing. progress may be nil.
//
// If dst names no key, the copy has src's and no key file is written. If it names another
// key, or a key file to be made, the copy has the same records, root and digests under
// that key, and checkpoints signed under the old one still verify.
func Copy(ctx context.Context, src *Ledger, dst Config, progress func(done, total int64)) error {
	if err := copyTo(ctx, src, dst, progress); err != nil {
		return fmt.Errorf("copying the ledger: %w", err)
	}
	return nil
}

var errOccupied = errors.New("the destination is not empty: name a new file, database or schema")

func copyTo(ctx context.Context, src *Ledger, dst Config, progress func(done, total int64)) error {
	db, err := store.Open(dst.URL, true)
	if err != nil {
		return err
	}
	defer db.Close()
	txn, err := db.Create(ctx)
	if err != nil {
		return err
	} else if txn == nil {
		return errOccupied
	}
	defer txn.End()
	keys, err := src.rekeyed(dst)
	if err != nil {
		return err
	}

	var change store.Change
	var buf, lastMAC []byte
	var tail []lookup.Entry
	size := 0
	added := func(n int) (err error) {
		if size += n; size >= pageBytes {
			err = txn.Write(ctx, &change)
			change, buf, size = store.Change{}, buf[:0], 0
		}
		return err
	}
	a := src.newAudit(progress)
	a.each = func(row store.Row, r *Record) error {
		mac := keys.mac(row.Pos, a.leaf.hashes)
		row.MAC, lastMAC = mac[:], mac[:]
		if change.Rows = append(change.Rows, row.CloneInto(&buf)); r.Pos >= a.stored.N {
			tail = appendEntries(tail, r.Pos, r.Keys, r.ValueKeys)
		}
		return added(row.Size())
	}
	a.eachPage = func(id int64, page []byte) error {
		change.Pages.Add(id, page)
		return added(len(page))
	}
	var edit *lookup.Edit
	err = src.db.Snapshot(ctx, func(db store.Reader) (err error) {
		if err := cmp.Or(a.run(ctx, db), a.err()); err != nil {
			return err
		}
		edit, err = lookup.Reader{Store: db}.Apply(ctx, *a.stored.lookup, lookup.Sorted(tail), nil)
		return err
	})
	if err != nil {
		return err
	}
	if err := added(pageBytes); err != nil { // the edit replaces some of these pages
		return err
	}
	if err := keys.putFirst(&change, &head{a.tree, lastMAC}, edit); err != nil {
		return err
	}
	return txn.Commit(ctx, &change)
}

// rekeyed returns the keyring of a copy.
func (k *keyring) rekeyed(dst Config) (*keyring, error) {
	if dst.Key == "" && dst.KeyFile == "" {
		return k, nil
	}
	key, err := dst.key(true)
	if err != nil || bytes.Equal(key, k.key) {
		return k, err
	}
	id := k.identity
	id.EarlierKeys = append(slices.Clone(id.EarlierKeys), k.publicKey)
	next, err := newKeyring(key, id)
	if err != nil {
		return nil, err
	}
	// A key that is taken up again must be listed only once.
	next.EarlierKeys = slices.DeleteFunc(next.EarlierKeys, func(key string) bool { return key == next.publicKey })
	return next, nil
}
