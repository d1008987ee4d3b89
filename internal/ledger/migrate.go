package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// migrate verifies a ledger of format 1 and brings it to format 2, in one transaction,
// unless another process is first. Its records stay as they are.
func migrate(ctx context.Context, db *store.DB, key []byte) error {
	txn, err := db.BeginLong(ctx)
	if err != nil {
		return err
	}
	defer txn.End()
	meta, err := db.Meta(ctx)
	if err != nil {
		return err
	}
	old, err := unseal(key, meta)
	if err != nil || old.format != 1 {
		return err
	}
	entries, h, err := readFormat1(ctx, db, old)
	if err != nil {
		return fmt.Errorf("it is in format 1, and was not brought to format %d: %w", Format, err)
	}
	id := old.identity
	id.Format1Rows = h.size
	keys, err := newKeyring(key, id)
	if err != nil {
		return err
	}
	edit, err := lookup.Reader{}.Apply(ctx, lookup.Root{}, lookup.Sorted(entries), nil)
	if err != nil {
		return err
	}
	var change store.Change
	if err := keys.putFirst(&change, h, edit); err != nil {
		return err
	}
	if err := txn.ReplaceFormat1Lookup(ctx); err != nil {
		return err
	}
	return txn.Commit(ctx, &change)
}

// readFormat1 verifies a ledger of format 1, and returns its head and the entries of its lookup tree.
func readFormat1(ctx context.Context, db *store.DB, k *keyring) (entries []lookup.Entry, _ *head, _ error) {
	secret := random(16)
	wanted, stored := newTally(secret), newTally(secret)
	eraseKey := Key(derive(k.Secret, k.ID, "erase"))
	var keys []Key
	a := k.newAudit(nil)
	a.each = func(row store.Row, r *Record) error {
		entries = appendEntries(entries, r.Pos, r.Keys, r.ValueKeys)
		if keys = append(append(keys[:0], r.Keys...), r.ValueKeys...); r.Kind == Erase {
			keys = append(keys, eraseKey)
		}
		slices.SortFunc(keys, func(a, b Key) int { return slices.Compare(a[:], b[:]) })
		for _, key := range slices.Compact(keys) {
			wanted.add(key[:], r.Pos)
		}
		return nil
	}
	err := db.Snapshot(ctx, func(db store.Reader) error {
		if err := a.checkLog(ctx, db); err != nil {
			return err
		}
		return db.Format1Lookup(ctx, stored.add)
	})
	if err == nil {
		err = a.err()
	}
	if err == nil && wanted.sum != stored.sum {
		err = errLookupDiffers
	}
	for pos := range a.erased.without(nil) {
		entries = append(entries, lookup.Entry{Tag: erasedTag, Pos: pos})
	}
	return entries, &head{a.tree, a.lastMAC}, err
}
