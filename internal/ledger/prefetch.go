package ledger

import (
	"errors"
	"slices"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// Prefetch loads the records under many keys at once, so that Under then needs no
// query for them. Of a key that has many it loads the first few.
func (v *View) Prefetch(keys []Key) error {
	for starts := range slices.Chunk(lookup.Sorted(appendEntries(nil, 0, keys)), 4096) {
		err := v.l.withIndex(v.ctx, func(x *index) error { return v.l.pages.Warm(v.ctx, x.root.Ref, starts) })
		var wanted []int64
		for i := 0; err == nil && i < len(starts); i++ {
			var entries []lookup.Entry
			entries, err = v.l.listed(v.ctx, starts[i].Tag, store.Span{To: v.stored})
			for _, e := range entries[:min(len(entries), firstPage)] {
				wanted = append(wanted, e.Pos)
			}
		}
		if err == nil {
			err = v.warm(wanted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Expecting returns a view, for one goroutine, that is about to look up these keys. It prefetches
// them once the cache lacks something, and so costs nothing when it has them all.
func (v *View) Expecting(keys []Key) *View {
	w := *v
	w.expected = &keys
	return &w
}

func (v *View) expects() bool { return v.expected != nil && len(*v.expected) > 0 }

func (v *View) prefetchExpected() error {
	keys := *v.expected
	*v.expected = nil
	return v.Prefetch(keys)
}

// listed is Ledger.listedIn, after any prefetch that is due.
func (v *View) listed(tag uint64, s store.Span) (found []lookup.Entry, all bool, err error) {
	if v.expects() {
		if found, all, err = v.l.listedIn(v.ctx, lookup.Reader{Cache: v.l.pages.Cache}, tag, s); !errors.Is(err, lookup.ErrUncached) {
			return found, all, err
		}
		if err := v.prefetchExpected(); err != nil {
			return nil, false, err
		}
	}
	return v.l.listedIn(v.ctx, v.l.pages, tag, s)
}
