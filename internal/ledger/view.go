package ledger

import (
	"context"
	"fmt"
	"iter"
	"slices"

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
	v.l.cache.keep(epoch, page[0])
	return v.shown(page[0].Record), nil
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
		return r.Erased && !r.has(k) || yield(r, nil) // an erasure takes a record off its ValueKeys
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
	if a := v.l.cache.hot.get(&k); a != nil {
		for i, r := range a.records {
			if backward {
				r = a.records[len(a.records)-1-i]
			}
			if r.Pos < v.stored && !emit(r) {
				return false, nil
			}
		}
		return true, nil
	}
	// Reading up to the cache's head, which may be past the view's, gives pages that it can keep.
	s := store.Span{To: v.l.cache.head.Load().size, Limit: firstPage, Backward: backward}
	var buf [16]*Record
	for out := buf[:2]; s.From < min(s.To, v.stored); out = buf[:] {
		n := v.l.cache.take(k, &s, out)
		for _, r := range out[:n] {
			if r.Pos < v.stored && !emit(r) {
				return false, nil
			}
		}
		if n > 0 || s.From >= min(s.To, v.stored) {
			continue
		}
		rest := s // a copy, so that s stays on the stack
		page, err := v.l.loadUnder(v.ctx, k, &rest)
		s = rest
		for _, r := range page {
			if r.Pos < v.stored && !emit(r.Record) {
				return false, nil
			}
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// Prefetch loads the records under many keys at once, so that Under then needs no
// query for them. A key that has a great many records is left to Under.
func (v *View) Prefetch(keys []Key) error {
	var wanted []Key
	for _, k := range keys {
		var buf [firstPage]*Record
		s := store.Span{To: v.stored}
		if v.l.cache.take(k, &s, buf[:]); s.From < s.To {
			wanted = append(wanted, k)
		}
	}
	slices.SortFunc(wanted, compareKeys)
	for wanted = slices.Compact(wanted); len(wanted) > 0; {
		n, err := v.prefetch(wanted[:min(len(wanted), 4096)])
		if err != nil {
			return err
		}
		wanted = wanted[n:]
	}
	return nil
}

// prefetch makes one query for keys, which are sorted, and returns how many it has dealt with.
func (v *View) prefetch(keys []Key) (int, error) {
	l := v.l
	epoch, s := l.cache.epoch.Load(), store.Span{To: l.cache.head.Load().size}
	raw := make([][]byte, len(keys))
	for i := range keys {
		raw[i] = keys[i][:]
	}
	limit := maxPage + 4*len(keys)
	var under []Key
	page, full, err := l.load(v.ctx, func(each func(store.Row) bool) error {
		return l.db.UnderAny(v.ctx, raw, s.To, int64(limit), func(key []byte, row store.Row) bool {
			under = append(under, Key(key))
			return each(row)
		})
	})
	if err != nil {
		return 0, err
	}
	cut := full || len(page) == limit
	for i, k := range keys {
		n := 0
		for ; n < len(page) && under[n] == k; n++ {
			if !page[n].has(k) {
				return 0, notItsKey.at(page[n].Pos)
			}
		}
		if cut && n == len(page) { // k may have more
			return max(i, 1), nil
		}
		l.cache.fill(epoch, k, s, page[:n])
		page, under = page[n:], under[n:]
	}
	return len(keys), nil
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
