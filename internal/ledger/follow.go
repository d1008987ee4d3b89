package ledger

import (
	"bytes"
	"context"
	"crypto/hmac"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// maxFollow is how many of others' records it is worth reading to keep the cache.
const maxFollow = 2048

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

// checkTip checks that the last row is the one that the last commit marked as such.
func (k *keyring) checkTip(tip store.Tip) error {
	if mark := k.endMark(tip.MAC); tip.Size != 0 && !hmac.Equal(mark[:], tip.Mark) {
		return tampered("r%d is missing, or the mark of the log's end is: the log was cut short", tip.Size)
	}
	return nil
}

// catchUp brings the cache up to tip, which was read after seen was.
func (l *Ledger) catchUp(ctx context.Context, seen *head, tip store.Tip) (*head, error) {
	unmoved := seen != nil && tip.Size <= seen.size
	if unmoved && (tip.Size < seen.size || !bytes.Equal(tip.MAC, seen.mac)) {
		return nil, rolledBack(seen)
	}
	if err := l.checkTip(tip); err != nil || unmoved {
		return seen, err
	}
	select {
	case l.following <- struct{}{}:
		defer func() { <-l.following }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if seen = l.cache.head.Load(); seen == nil || tip.Size-seen.size > maxFollow {
		if seen != nil {
			if err := l.follow(ctx, seen, seen.size); err != nil {
				return nil, err
			}
		}
		h, err := l.rebase(ctx)
		if err != nil {
			return nil, err
		}
		l.cache.advance(h, nil)
	}
	for {
		if seen = l.cache.head.Load(); seen.size == tip.Size && !bytes.Equal(tip.MAC, seen.mac) {
			return nil, rolledBack(seen)
		} else if seen.size >= tip.Size {
			return seen, nil
		}
		if err := l.follow(ctx, seen, tip.Size); err != nil {
			return nil, err
		}
	}
}

// follow checks that the log still holds seen, and moves the cache on by a page of records, up to size.
func (l *Ledger) follow(ctx context.Context, seen *head, size int64) error {
	s := store.Span{From: max(seen.size-1, 0), To: size, Limit: maxFollow + 1}
	h := &head{tree: seen.clone()}
	var bad error
	var next leaf
	if seen.size > 0 {
		bad = rolledBack(seen)
	}
	tail, _, err := l.load(ctx, func(each func(store.Row) bool) error {
		return l.db.Range(ctx, s, func(row store.Row) bool {
			switch {
			case row.Pos < seen.size:
				if bytes.Equal(row.MAC, seen.mac) {
					bad = nil
				}
			case bad != nil:
			case row.Pos != h.size:
				bad = missing.at(h.size)
			case l.authenticate(&next, row) != "" || !next.fits(h.push(next.hash())):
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
		return err
	case bad != nil:
		return bad
	case h.size == seen.size && h.size < size:
		return missing.at(h.size)
	}
	// Another process has stored a later tree if the tail is overlong, or holds an erasure.
	if x := l.cache.index.Load(); len(x.tail)+len(tail) >= maxTail || slices.ContainsFunc(tail, isErasure) {
		stored, err := l.rebase(ctx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(tail, func(r loaded) bool { return isErasure(r) && r.Pos >= stored.size }) {
			return errOldCheckpoint
		}
	}
	l.cache.advance(h, tail)
	return nil
}

var errOldCheckpoint = tampered("the stored checkpoint was rolled back")
