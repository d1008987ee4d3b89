package ledger

import (
	"bytes"
	"context"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// maxTail is how many of others' records it is worth reading to keep the cache.
const maxTail = 2048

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
