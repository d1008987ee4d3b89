package ledger

import (
	"bytes"
	"context"
	"errors"
	"math"
	"sync"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/ledger/internal/store"
)

const (
	firstPage = 8 // rows; each later page is four times the one before
	maxPage   = 512
	pageBytes = 4 << 20
	maxTail   = 2048 // rows that it is worth reading to keep the cache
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

// A positions is a set of them.
type positions map[int64]uint64

func (p positions) add(pos int64)      { p[pos>>6] |= 1 << (pos & 63) }
func (p positions) has(pos int64) bool { return p[pos>>6]&(1<<(pos&63)) != 0 }

// erasures holds the targets of the Erase records before next. They are read on first need.
type erasures struct {
	mu      sync.Mutex
	next    int64
	targets positions
}

// checkErased checks that some record erased the one at pos. That record may be newer
// than the View that asks.
func (l *Ledger) checkErased(ctx context.Context, pos int64) error {
	e := &l.erasures
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.targets.has(pos) {
		return nil
	}
	if e.targets == nil {
		e.targets = positions{}
	}
	var bad error
	err := l.db.Under(ctx, l.eraseKey[:], store.Span{From: e.next, To: math.MaxInt64, Limit: math.MaxInt64}, func(row store.Row) bool {
		var r *Record
		if r, bad = l.decode(row); bad == nil && r.Kind != Erase {
			bad = notItsKey.at(row.Pos)
		}
		if bad != nil {
			return false
		}
		for _, target := range r.Targets {
			e.targets.add(target)
		}
		e.next = row.Pos + 1
		return true
	})
	if e.targets.has(pos) {
		return nil
	}
	if err = errors.Join(err, bad); err != nil {
		return err
	}
	return detailLost.at(pos)
}

// latest returns a head that has all that any process committed before the call.
func (l *Ledger) latest(ctx context.Context) (*head, error) {
	seen := l.cache.head.Load()
	tip, err := l.db.Tip(ctx)
	if err != nil {
		return nil, err
	}
	return l.catchUp(ctx, seen, tip)
}

func rolledBack(seen *head) error {
	return tampered("r%d is no longer the record that was read there: the log was cut short or rolled back", seen.size-1)
}

// catchUp brings the cache up to tip, which was read after seen was.
func (l *Ledger) catchUp(ctx context.Context, seen *head, tip store.Tip) (*head, error) {
	if seen != nil && tip.Size <= seen.size {
		if tip.Size < seen.size || !bytes.Equal(tip.MAC, seen.mac) {
			return nil, rolledBack(seen)
		}
		return seen, nil
	}
	select {
	case l.following <- struct{}{}:
		defer func() { <-l.following }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var h *head
	var tail []loaded
	var err error
	switch seen = l.cache.head.Load(); {
	case seen == nil:
		err = l.checkStored(ctx, l.db.Reader)
	case seen.size >= tip.Size:
		return seen, nil
	default:
		h, tail, err = l.follow(ctx, seen, tip.Size)
	}
	if err == nil && h == nil {
		h, err = l.loadHead(ctx, l.db.Reader, tip.Size)
	}
	if err != nil {
		return nil, err
	}
	l.cache.advance(h, tail)
	return h, nil
}

// follow checks that the log still holds seen, and reads the records from there up to
// size. It returns no head if they are too many.
func (l *Ledger) follow(ctx context.Context, seen *head, size int64) (*head, []loaded, error) {
	s := store.Span{From: max(seen.size-1, 0), To: size, Limit: maxTail + 1}
	if size-seen.size > maxTail {
		s.To = seen.size
	}
	h := &head{tree: seen.clone()}
	var bad error
	if seen.size > 0 {
		bad = rolledBack(seen)
	}
	tail, full, err := l.load(ctx, func(each func(store.Row) bool) error {
		return l.db.Range(ctx, s, func(row store.Row) bool {
			switch {
			case row.Pos < seen.size:
				if bytes.Equal(row.MAC, seen.mac) {
					bad = nil
				}
			case bad != nil:
			case row.Pos != h.size:
				bad = missing.at(h.size)
			case !bytes.Equal(h.push(nil, tlog.RecordHash(row.Body)), row.Hashes):
				bad = altered.at(row.Pos)
			default:
				h.mac = bytes.Clone(row.MAC)
				return each(row)
			}
			return bad == nil
		})
	})
	switch {
	case err != nil:
		return nil, nil, err
	case bad != nil:
		return nil, nil, bad
	case full || s.To < size:
		return nil, nil, nil
	case h.size < size:
		return nil, nil, missing.at(h.size)
	}
	return h, tail, nil
}
