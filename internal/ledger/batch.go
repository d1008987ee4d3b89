package ledger

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A Tx reads the log with every other writer shut out, and appends to it. Its reads see
// what it has appended. It is for one goroutine, and only until the callback returns.
type Tx struct {
	*View
}

// Append adds r to the log, sets r.Pos and returns it. The ledger owns r from then on.
// An Erase record erases its Targets in the same transaction. If r cannot be stored,
// Update fails.
func (tx *Tx) Append(r *Record) int64 {
	b := tx.batch
	if b == nil {
		panic("ledger: Append after the Update callback returned")
	}
	r.Pos, r.Time = tx.Size(), time.UnixMicro(r.Time.UnixMicro()).UTC()
	b.records = append(b.records, loaded{Record: r})
	b.keys = tx.l.lookupKeys(b.keys, r)
	for _, k := range b.keys {
		if k != tx.l.eraseKey {
			b.under[k] = append(b.under[k], r.Pos)
		}
	}
	if r.Kind == Erase {
		if b.erased == nil {
			b.erased = map[int64]int{}
		}
		for _, target := range r.Targets {
			b.erased[target]++
		}
	}
	return r.Pos
}

// A batch is what the callbacks of one transaction have appended.
type batch struct {
	l       *Ledger
	stored  int64
	records []loaded
	under   map[Key][]int64
	erased  map[int64]int // how many of the records erase each position
	keys    []Key         // scratch

	// These cover only the callbacks that have succeeded.
	tree   tree
	change store.Change
	bytes  int
}

// run calls f, and keeps all that it appends or none.
func (b *batch) run(ctx context.Context, f func(*Tx) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	mark, tx := len(b.records), &Tx{&View{b.l, ctx, b.stored, b}}
	defer func() {
		tx.batch = nil
		if p := recover(); p != nil {
			err = fmt.Errorf("a ledger update panicked: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			b.undo(mark)
		}
	}()
	if err := f(tx); err != nil {
		return err
	}
	return b.keep(ctx, b.records[mark:])
}

func (b *batch) undo(mark int) {
	for _, r := range b.records[mark:] {
		for _, k := range slices.Concat(r.Keys, r.ValueKeys) {
			b.under[k] = between(b.under[k], 0, b.stored+int64(mark))
		}
		if r.Kind == Erase {
			for _, target := range r.Targets {
				b.erased[target]--
			}
		}
	}
	b.records = b.records[:mark]
}

// keep turns one callback's records into rows.
func (b *batch) keep(ctx context.Context, records []loaded) (err error) {
	c := b.change // a copy, until nothing more can fail
	for _, r := range records {
		row := store.Row{Pos: r.Pos}
		if row.Body, row.Private, err = encode(r.Record); err != nil {
			return err
		}
		c.Rows = append(c.Rows, row)
		b.l.link(&c, r.Record)
		if r.Kind == Erase {
			if err := b.erase(ctx, &c, r.Record); err != nil {
				return err
			}
		}
	}
	for i := range records {
		row := &c.Rows[len(b.change.Rows)+i]
		row.Hashes = b.tree.push(nil, tlog.RecordHash(row.Body))
		mac := b.l.mac(row.Pos, row.Hashes)
		row.MAC = mac[:]
		records[i].size = row.Size()
		b.bytes += row.Size()
	}
	b.change = c
	return nil
}

// link adds r's lookup rows to c.
func (k *keyring) link(c *store.Change, r *Record) {
	keys := k.lookupKeys(nil, r)
	for i := range keys {
		c.Link.Add(keys[i][:], r.Pos)
	}
}

// erase adds to c the removal of what r erases.
func (b *batch) erase(ctx context.Context, c *store.Change, r *Record) error {
	targets := slices.Compact(slices.Sorted(slices.Values(r.Targets)))
	if len(between(targets, 0, r.Pos)) < len(targets) {
		return fmt.Errorf("r%d can erase only records that come before it", r.Pos)
	}
	unlink := func(target *Record) {
		if !target.Erased {
			c.Erase = append(c.Erase, target.Pos)
		}
		for i, k := range target.ValueKeys {
			if !slices.Contains(target.Keys, k) {
				c.Unlink.Add(target.ValueKeys[i][:], target.Pos)
			}
		}
	}
	for _, pos := range between(targets, b.stored, r.Pos) {
		unlink(b.records[pos-b.stored].Record)
	}
	for rest := between(targets, 0, b.stored); len(rest) > 0; {
		page, _, err := b.l.load(ctx, func(each func(store.Row) bool) error {
			return b.l.db.At(ctx, rest[:min(len(rest), maxPage)], each)
		})
		if err != nil {
			return err
		}
		for i := 0; i == 0 || i < len(page); i++ {
			if len(page) == 0 || page[i].Pos != rest[i] {
				return missing.at(rest[i])
			}
			unlink(page[i].Record)
		}
		rest = rest[len(page):]
	}
	return nil
}
