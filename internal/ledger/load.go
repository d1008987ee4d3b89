package ledger

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

const (
	firstPage = 8 // rows; each later page is four times the one before
	maxPage   = 512
	pageBytes = 4 << 20
)

// load runs a query and authenticates its rows, stopping once they fill a page. With an
// error it returns the good records that came before.
func (l *Ledger) load(ctx context.Context, query func(each func(store.Row) bool) error) (page []loaded, full bool, err error) {
	var bad error
	size, d := 0, decoder{keyring: l.keyring}
	err = query(func(row store.Row) bool {
		var r *Record
		if r, bad = d.decode(row); bad != nil {
			return false
		}
		page = append(page, loaded{r, row.Size()})
		size += row.Size()
		return size < pageBytes
	})
	for i, r := range page {
		if err := l.checkErasure(ctx, r.Record); err != nil {
			return page[:i], false, err
		}
	}
	return page, size >= pageBytes, errors.Join(err, bad)
}

// checkErasure checks that r lacks its detail if, and only if, a record has erased it.
// That record may be newer than the View that asks.
func (l *Ledger) checkErasure(ctx context.Context, r *Record) error {
	s := store.Span{From: r.Pos, To: r.Pos + 1, Limit: 1}
	erased, err := l.listed(ctx, erasedTag, s)
	if err != nil || r.Erased == (len(erased) > 0) {
		return err
	}
	// The row or the index may have been read just before the erasure.
	if !r.Erased {
		f := detailBack
		if err := l.db.Range(ctx, s, func(row store.Row) bool {
			if row.Private == nil {
				f = ""
			}
			return false
		}); err != nil || f == "" {
			r.Erased, r.ValueKeys, r.Detail = true, nil, Detail{}
			return err
		}
		return f.at(r.Pos)
	}
	if _, err := l.rebase(ctx); err != nil {
		return err
	}
	if erased, err = l.listed(ctx, erasedTag, s); err != nil || len(erased) > 0 {
		return err
	}
	return detailLost.at(r.Pos)
}

// loadRange loads the first page of a span that is not empty, in which no record may be missing.
func (l *Ledger) loadRange(ctx context.Context, s store.Span) ([]loaded, error) {
	page, _, err := l.load(ctx, func(each func(store.Row) bool) error { return l.db.Range(ctx, s, each) })
	next, step := s.From, int64(1)
	if s.Backward {
		next, step = s.To-1, -1
	}
	for i, r := range page {
		if r.Pos != next {
			return page[:i], missing.at(next)
		}
		next += step
	}
	if err == nil && len(page) == 0 {
		err = missing.at(next)
	}
	return page, err
}

// loadAt loads and caches the first page of the records at some positions, which ascend or descend.
func (l *Ledger) loadAt(ctx context.Context, positions []int64) ([]loaded, error) {
	epoch := l.cache.epoch.Load()
	page, err := l.loadRowsAt(ctx, positions, func(store.Row) {})
	l.cache.keep(epoch, page)
	return page, err
}

// loadRowsAt is loadAt past the cache. It shows each row to seen, before it has been checked.
func (l *Ledger) loadRowsAt(ctx context.Context, positions []int64, seen func(store.Row)) ([]loaded, error) {
	positions = positions[:min(len(positions), maxPage)]
	page, full, err := l.load(ctx, func(each func(store.Row) bool) error {
		return l.db.At(ctx, positions, func(row store.Row) bool { seen(row); return each(row) })
	})
	for i, r := range page {
		if i == len(positions) || r.Pos != positions[i] {
			return page[:i], missing.at(positions[min(i, len(positions)-1)])
		}
	}
	if err == nil && !full && len(page) < len(positions) {
		err = missing.at(positions[len(page)])
	}
	return page, err
}

func nextLimit(page []loaded) int64 { return int64(min(max(4*len(page), firstPage), maxPage)) }

// pass takes off s all that comes up to and including pos.
func pass(s *store.Span, pos int64) {
	if s.Backward {
		s.To = pos
	} else {
		s.From = pos + 1
	}
}
