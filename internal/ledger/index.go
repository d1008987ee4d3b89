package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// An index finds records by key. The older ones are in the lookup tree, whose root the stored
// checkpoint signs. The rest were read from the log one by one, so neither part can lack
// a record unseen. It is not changed once shared.
type index struct {
	size      int64 // how many records the tree covers
	root      lookup.Root
	tail      []lookup.Entry // of the later records, sorted
	tailBytes int            // of their rows
}

// A commit that would take the tail to one of these moves it into the tree. They bound what
// opening reads, and how long that commit takes.
const (
	maxTail      = 512 // records, and entries
	maxTailBytes = 1 << 20
)

// erasedTag lists the records that have been erased. It is no key's tag.
const erasedTag = 0

// tag shortens a key. Keys may share a tag, so a record that is found by one is checked for the key.
// UUIDs that were made together stay together.
func (k Key) tag() uint64 {
	rest := binary.BigEndian.Uint64(k[8:])
	rest ^= rest >> 32
	return max(binary.BigEndian.Uint64(k[:])^uint64(uint16(rest^rest>>16)), erasedTag+1)
}

func appendEntries(entries []lookup.Entry, pos int64, lists ...[]Key) []lookup.Entry {
	for _, keys := range lists {
		for _, k := range keys {
			entries = append(entries, lookup.Entry{Tag: k.tag(), Pos: pos})
		}
	}
	return entries
}

// with returns the index after some more records.
func (x *index) with(records []loaded) *index {
	next := *x
	var entries []lookup.Entry
	for _, r := range records {
		if r.Pos >= x.size {
			entries, next.tailBytes = appendEntries(entries, r.Pos, r.Keys, r.ValueKeys), next.tailBytes+r.size
		}
	}
	next.tail = lookup.Merge(x.tail, lookup.Sorted(entries))
	return &next
}

// rebase reads the stored checkpoint and adopts its tree. It returns the head that it signs for.
func (l *Ledger) rebase(ctx context.Context) (*head, error) {
	c, h, err := l.checkStored(ctx, l.db.Reader)
	if err == nil {
		l.cache.rebase(c.N, *c.lookup)
	}
	return h, err
}

// withIndex calls f with the index, and again if a commit has replaced the pages that it wanted.
func (l *Ledger) withIndex(ctx context.Context, f func(*index) error) error {
	for {
		x := l.cache.index.Load()
		err := f(x)
		if err == nil {
			return nil
		}
		if _, stale := errors.AsType[lookup.Mismatch](err); !stale {
			return err
		}
		if _, err := l.rebase(ctx); err != nil {
			return err
		}
		if l.cache.index.Load().root == x.root {
			return asDamage(err)
		}
	}
}

// asDamage is for an error from a tree that is known not to have changed.
func asDamage(err error) error {
	if _, ok := errors.AsType[lookup.Mismatch](err); ok {
		return tampered("%v", err)
	}
	return err
}

// listed returns the first entries under a tag in s, or if it goes backward the last ones.
// They are in ascending order. It returns none only if there are none.
func (l *Ledger) listed(ctx context.Context, tag uint64, s store.Span) (found []lookup.Entry, err error) {
	found, _, err = l.listedIn(ctx, l.pages, tag, s)
	return found, err
}

// listedIn is listed with a reader of the tree. If all is set, there are no other entries.
func (l *Ledger) listedIn(ctx context.Context, pages lookup.Reader, tag uint64, s store.Span) (found []lookup.Entry, all bool, err error) {
	from, to := lookup.Entry{Tag: tag, Pos: s.From}, lookup.Entry{Tag: tag, Pos: s.To}
	err = l.withIndex(ctx, func(x *index) error {
		if found, all = lookup.Between(x.tail, from, to), s.From >= x.size; all || s.Backward && len(found) > 0 {
			return nil
		}
		older, allOlder, err := pages.Next(ctx, x.root.Ref, from, to, s.Backward)
		if all = len(older) == 0 || allOlder && len(found) == 0; len(older) > 0 {
			found = older
		}
		return err
	})
	return found, all, err
}

// seal adds to a batch's change the lookup tree of the whole log, and a checkpoint that signs for it.
func (l *Ledger) seal(ctx context.Context, b *batch) (*lookup.Edit, error) {
	// The checkpoint that this replaces may be all that shows a cut.
	stored, err := l.rebase(ctx)
	if err != nil {
		return nil, err
	}
	x := l.cache.index.Load()
	if x.size != stored.size {
		return nil, errOldCheckpoint
	}
	added := b.erasures
	for _, r := range b.records {
		added = appendEntries(added, r.Pos, r.Keys, r.ValueKeys)
	}
	edit, err := l.pages.Apply(ctx, x.root, lookup.Merge(lookup.Sorted(added), x.tail), lookup.Sorted(b.unlisted))
	if err != nil {
		return nil, asDamage(err)
	}
	return edit, l.putSealed(&b.change, b.tree, edit)
}

// putSealed adds to c an edit that brings the lookup tree up to t, and the checkpoint of both.
func (k *keyring) putSealed(c *store.Change, t tree, edit *lookup.Edit) error {
	for i, p := range edit.Pages {
		c.Pages.Add(p.ID, edit.Bytes[i])
	}
	signed, err := k.sign(t, &edit.Root)
	c.DropPages, c.Meta = edit.Dropped, append(c.Meta, store.Setting{Name: metaCheckpoint, Value: []byte(signed.Note)})
	return err
}

// valueEntries returns those that r has for its ValueKeys alone.
func valueEntries(r *Record) []lookup.Entry {
	return slices.DeleteFunc(appendEntries(nil, r.Pos, r.ValueKeys), func(e lookup.Entry) bool {
		return slices.ContainsFunc(r.Keys, func(k Key) bool { return k.tag() == e.Tag })
	})
}
