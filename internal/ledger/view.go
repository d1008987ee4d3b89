package ledger

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A View reads the log as it stood at one size, except that a later erasure may show.
// It holds no lock or connection, needs no closing, and is safe for concurrent use.
// An iterator that yields an error yields nothing after it.
type View struct {
	l      *Ledger
	ctx    context.Context
	stored int64  // records before this are read from the cache or the database
	batch  *batch // in an Update, has the records from there on

	expected *[]Key // to prefetch at the first miss of the cache
}

// View returns a View of all that any process has committed. Its reads use ctx.
func (l *Ledger) View(ctx context.Context) (*View, error) {
	h, err := l.latest(ctx)
	if err != nil {
		return nil, err
	}
	return &View{l: l, ctx: ctx, stored: h.size}, nil
}

// Size returns the number of records.
func (v *View) Size() int64 {
	if v.batch != nil {
		return v.stored + int64(len(v.batch.records))
	}
	return v.stored
}

// Get returns the record at pos, which must be below Size.
func (v *View) Get(pos int64) (*Record, error) {
	if pos < 0 || pos >= v.Size() {
		return nil, fmt.Errorf("the ledger has no record r%d", pos)
	}
	if pos >= v.stored {
		return v.shown(v.batch.records[pos-v.stored].Record), nil
	}
	if r := v.l.cache.record(pos); r != nil {
		return v.shown(r), nil
	}
	epoch := v.l.cache.epoch.Load()
	page, err := v.l.loadRange(v.ctx, store.Span{From: pos, To: pos + 1, Limit: 1})
	if err != nil {
		return nil, err
	}
	v.l.cache.keep(epoch, page)
	return v.shown(page[0].Record), nil
}

// GetAll is Get for many, with few queries.
func (v *View) GetAll(positions []int64) ([]*Record, error) {
	records := make([]*Record, 0, len(positions))
	for some := range slices.Chunk(positions, maxPage) {
		if err := v.warm(slices.Clone(some)); err != nil {
			return nil, err
		}
		for _, pos := range some {
			r, err := v.Get(pos)
			if err != nil {
				return nil, err
			}
			records = append(records, r)
		}
	}
	return records, nil
}

// warm caches the stored records at some positions. It reuses the list.
func (v *View) warm(positions []int64) error {
	positions = slices.DeleteFunc(positions, func(pos int64) bool { return pos < 0 || pos >= v.stored || v.l.cache.record(pos) != nil })
	slices.Sort(positions)
	for positions = slices.Compact(positions); len(positions) > 0; {
		page, err := v.l.loadAt(v.ctx, positions)
		if err != nil {
			return err
		}
		positions = positions[len(page):]
	}
	return nil
}

// shown applies the erasures that an Update has not yet committed.
func (v *View) shown(r *Record) *Record {
	if v.batch == nil || v.batch.erased[r.Pos] == 0 {
		return r
	}
	erased := *r
	erased.Erased, erased.ValueKeys, erased.Detail = true, nil, Detail{}
	return &erased
}

// Under yields the records that have k in Keys or ValueKeys, oldest first.
func (v *View) Under(k Key) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) { v.walk(k, false, yield) }
}

// Backward yields the records that Under does, newest first.
func (v *View) Backward(k Key) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) { v.walk(k, true, yield) }
}

func (v *View) walk(k Key, backward bool, yield func(*Record, error) bool) {
	var pending []int64
	if v.batch != nil {
		pending = v.batch.under[k]
	}
	emit := func(r *Record) bool {
		r = v.shown(r)
		return !r.has(k) || yield(r, nil) // its key may only share the tag, or have been erased
	}
	if backward {
		for _, pos := range slices.Backward(pending) {
			if !emit(v.batch.records[pos-v.stored].Record) {
				return
			}
		}
		pending = nil
	}
	if more, err := v.walkStored(k, backward, emit); err != nil {
		yield(nil, err)
	} else if more {
		for _, pos := range pending {
			if !emit(v.batch.records[pos-v.stored].Record) {
				return
			}
		}
	}
}

func (v *View) walkStored(k Key, backward bool, emit func(*Record) bool) (more bool, err error) {
	var entries []lookup.Entry
	at := func(i int) int64 {
		if backward {
			i = len(entries) - 1 - i
		}
		return entries[i].Pos
	}
	all := false
	for s := (store.Span{To: v.stored, Limit: firstPage, Backward: backward}); !all; pass(&s, at(len(entries)-1)) {
		if entries, all, err = v.listed(k.tag(), s); err != nil || len(entries) == 0 {
			return err == nil, err
		}
		for i := 0; i < len(entries); {
			if r := v.l.cache.record(at(i)); r != nil {
				if i++; !emit(r) {
					return false, nil
				}
				continue
			}
			if v.expects() {
				if err := v.prefetchExpected(); err != nil {
					return false, err
				}
				continue
			}
			positions := make([]int64, min(int(s.Limit), len(entries)-i))
			for n := range positions {
				positions[n] = at(i + n)
			}
			page, err := v.l.loadAt(v.ctx, positions)
			for _, r := range page {
				if i++; !emit(r.Record) {
					return false, nil
				}
			}
			if err != nil {
				return false, err
			}
			s.Limit = max(s.Limit, nextLimit(page))
		}
	}
	return true, nil
}

// Scan yields every record from position from on, or from there back to the first.
// It leaves the cache alone.
func (v *View) Scan(from int64, backward bool) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		s := store.Span{From: max(from, 0), To: v.Size(), Limit: 4 * firstPage}
		if backward {
			s.From, s.To, s.Backward = 0, min(from, s.To-1)+1, true
		}
		for s.From < s.To {
			page, err := v.scanPage(s)
			for _, r := range page {
				if !yield(v.shown(r.Record), nil) {
					return
				}
				pass(&s, r.Pos)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			s.Limit = nextLimit(page)
		}
	}
}

// Unerased yields the stored records that are not erased, oldest first, without reading the others.
func (v *View) Unerased() iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		for next := int64(0); next < v.stored; {
			erased, err := v.l.listed(v.ctx, erasedTag, store.Span{From: next, To: v.stored})
			var wanted []int64
			for ; err == nil && next < v.stored && len(wanted) < maxPage; next++ {
				if len(erased) == 0 || erased[0].Pos != next {
					wanted = append(wanted, next)
				} else if erased = erased[1:]; len(erased) == 0 {
					next++
					break
				}
			}
			for err == nil && len(wanted) > 0 {
				var page []loaded
				page, err = v.l.loadRowsAt(v.ctx, wanted, func(store.Row) {})
				for _, r := range page {
					if !r.Erased && !yield(r.Record, nil) {
						return
					}
				}
				wanted = wanted[len(page):]
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

func (v *View) scanPage(s store.Span) ([]loaded, error) {
	next := s.From
	if s.Backward {
		next = s.To - 1
	}
	if next >= v.stored {
		return v.batch.records[next-v.stored:][:1], nil
	}
	s.To = min(s.To, v.stored)
	return v.l.loadRange(v.ctx, s)
}
