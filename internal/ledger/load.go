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
	size := 0
	err = query(func(row store.Row) bool {
		var r *Record
		if r, bad = l.decode(row); bad != nil {
			return false
		}
		page = append(page, loaded{r, row.Size()})
		size += row.Size()
		return size < pageBytes
	})
	for i, r := range page {
		if r.Erased {
			if err := l.checkErased(ctx, r.Pos); err != nil {
				return page[:i], false, err
			}
		}
	}
	return page, size >= pageBytes, errors.Join(err, bad)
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

// loadUnder loads and caches the first page under k in s, and takes it off s.
func (l *Ledger) loadUnder(ctx context.Context, k Key, s *store.Span) ([]loaded, error) {
	epoch, asked := l.cache.epoch.Load(), *s
	page, full, err := l.load(ctx, func(each func(store.Row) bool) error { return l.db.Under(ctx, k[:], asked, each) })
	for i, r := range page {
		if !r.has(k) {
			return page[:i], notItsKey.at(r.Pos)
		}
	}
	if err != nil {
		return page, err
	}
	if full || int64(len(page)) == s.Limit {
		pass(s, page[len(page)-1].Pos)
		if s.Backward {
			asked.From = s.To
		} else {
			asked.To = s.From
		}
	} else {
		s.From = s.To
	}
	s.Limit = nextLimit(page)
	l.cache.fill(epoch, k, asked, page)
	return page, nil
}

func nextLimit(page []loaded) int64 { return int64(min(max(4*len(page), firstPage), maxPage)) }
