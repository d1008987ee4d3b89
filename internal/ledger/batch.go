package ledger

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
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
	for _, keys := range [...][]Key{r.Keys, r.ValueKeys} {
		for _, k := range keys {
			if under := b.under[k]; len(under) == 0 || under[len(under)-1] != r.Pos {
				b.under[k] = append(under, r.Pos)
			}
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

	// These cover only the callbacks that have succeeded.
	tree  tree
	bytes int
	writes
}

// writes are what a commit is to store.
type writes struct {
	change             store.Change
	erases             bool
	erasures, unlisted []lookup.Entry // what erasing adds to the lookup tree, and takes from it
}

// run calls f, and keeps all that it appends or none.
func (b *batch) run(ctx context.Context, f func(*Tx) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	mark, tx := len(b.records), &Tx{&View{l: b.l, ctx: ctx, stored: b.stored, batch: b}}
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
	w := b.writes // a copy, until nothing more can fail
	parts := make([][2][]byte, len(records))
	for i, r := range records {
		if parts[i][0], parts[i][1], err = encode(r.Record); err != nil {
			return err
		}
		if r.Kind == Erase {
			if err := b.erase(ctx, &w, r.Record); err != nil {
				return err
			}
		}
	}
	b.writes = w
	for i, part := range parts {
		row := b.l.newRow(&b.tree, part[0], part[1])
		b.change.Rows, records[i].size = append(b.change.Rows, row), row.Size()
		b.bytes += row.Size()
	}
	return nil
}

// blankRows takes the details out of the rows that the batch erases, each once.
func (b *batch) blankRows() {
	c := &b.change
	slices.SortFunc(c.Rewrite, func(x, y store.Row) int { return cmp.Compare(x.Pos, y.Pos) })
	c.Rewrite = slices.CompactFunc(c.Rewrite, func(x, y store.Row) bool { return x.Pos == y.Pos })
	for pos, erasers := range b.erased {
		if pos >= b.stored && erasers > 0 {
			c.Rows[pos-b.stored] = b.l.blanked(c.Rows[pos-b.stored])
		}
	}
}

// erase adds to w the removal of what r erases.
func (b *batch) erase(ctx context.Context, w *writes, r *Record) error {
	targets := slices.Compact(slices.Sorted(slices.Values(r.Targets)))
	if len(between(targets, 0, r.Pos)) < len(targets) {
		return fmt.Errorf("r%d can erase only records that come before it", r.Pos)
	}
	w.erases = true
	unlist := func(target *Record) {
		if !target.Erased {
			w.erasures = append(w.erasures, lookup.Entry{Tag: erasedTag, Pos: target.Pos})
			w.unlisted = append(w.unlisted, valueEntries(target)...)
		}
	}
	for _, pos := range between(targets, b.stored, r.Pos) {
		unlist(b.records[pos-b.stored].Record)
	}
	for rest := between(targets, 0, b.stored); len(rest) > 0; {
		var buf []byte
		page, err := b.l.loadRowsAt(ctx, rest, func(row store.Row) {
			if row.Private != nil {
				w.change.Rewrite = append(w.change.Rewrite, b.l.blanked(row).CloneInto(&buf))
			}
		})
		if err != nil {
			return err
		}
		for _, target := range page {
			unlist(target.Record)
		}
		rest = rest[len(page):]
	}
	return nil
}

// between returns the part of an ascending list with from <= pos < to.
func between(list []int64, from, to int64) []int64 {
	start, _ := slices.BinarySearch(list, from)
	end, _ := slices.BinarySearch(list, to)
	return list[start:end]
}
