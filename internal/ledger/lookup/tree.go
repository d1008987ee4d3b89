package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Root names a whole tree. The zero Root is the empty one.
type Root struct {
	Ref
	LastID int64 // the highest that any page has had
}

// A Store has pages that nothing has checked yet.
type Store interface {
	// Pages calls each for those of ids that it has. The bytes are valid during the call.
	Pages(ctx context.Context, ids []int64, each func(id int64, page []byte)) error
}

// A Cache keeps checked pages by their IDs.
type Cache interface {
	Get(id int64) (*Page, bool)
	Put(id int64, p *Page)
}

// A Mismatch is the ID of a page that is missing, or not what its parent says. Either
// it was damaged, or the tree has changed since its root was read.
type Mismatch int64

func (m Mismatch) Error() string { return fmt.Sprintf("lookup row %d is missing or altered", int64(m)) }

// ErrUncached is the error of a Reader with no Store, for a page that its Cache lacks.
var ErrUncached = errors.New("a lookup row is not cached")

// A Reader reads trees. Its Store or its Cache may be nil.
type Reader struct {
	Store Store
	Cache Cache
}

func (r Reader) cached(ref Ref) *Page {
	if r.Cache != nil {
		if p, ok := r.Cache.Get(ref.ID); ok && p.Ref == ref {
			return p
		}
	}
	return nil
}

// load returns a page for each of refs, with at most one query.
func (r Reader) load(ctx context.Context, refs ...Ref) ([]*Page, error) {
	pages := make([]*Page, len(refs))
	var ids []int64
	at := map[int64]int{}
	for i, ref := range refs {
		if pages[i] = r.cached(ref); pages[i] == nil {
			ids, at[ref.ID] = append(ids, ref.ID), i
		}
	}
	if len(ids) == 0 {
		return pages, nil
	} else if r.Store == nil {
		return nil, ErrUncached
	}
	err := r.Store.Pages(ctx, ids, func(id int64, b []byte) {
		if i, asked := at[id]; asked {
			if pages[i] = decode(refs[i], b); pages[i] != nil && r.Cache != nil {
				r.Cache.Put(id, pages[i])
			}
		}
	})
	if i := slices.Index(pages, nil); err == nil && i >= 0 {
		err = Mismatch(refs[i].ID)
	}
	return pages, err
}

// Next returns some of the entries with from <= e < to, in order: the first ones, or if
// backward the last ones. It returns none only if there are none. They must not be changed.
// If all is set, there are no others.
func (r Reader) Next(ctx context.Context, ref Ref, from, to Entry, backward bool) (found []Entry, all bool, err error) {
	if ref.ID == 0 {
		return nil, true, nil
	}
	p := r.cached(ref)
	if p == nil {
		pages, err := r.load(ctx, ref)
		if err != nil {
			return nil, false, err
		}
		p = pages[0]
	}
	if p.children == nil {
		return Between(p.entries, from, to), true, nil
	}
	first, last := p.child(from), rank(p.entries, to)-1
	for first <= last {
		i := first
		if backward {
			i, last = last, last-1
		} else {
			first++
		}
		if found, all, err = r.Next(ctx, p.children[i], from, to, backward); err != nil || len(found) > 0 {
			return found, all && first > last, err
		}
	}
	return nil, true, nil
}

// Warm caches the pages in which some sorted entries are or would be, with a query for each level.
func (r Reader) Warm(ctx context.Context, root Ref, entries []Entry) error {
	if root.ID == 0 || len(entries) == 0 {
		return nil
	}
	for refs, shares := []Ref{root}, [][]Entry{entries}; len(refs) > 0; {
		pages, err := r.load(ctx, refs...)
		if err != nil {
			return err
		}
		above := shares
		refs, shares = nil, nil
		for n, p := range pages {
			for rest := above[n]; p.children != nil && len(rest) > 0; {
				i := p.child(rest[0])
				refs, shares = append(refs, p.children[i]), append(shares, p.share(i, &rest))
			}
		}
	}
	return nil
}

// All calls each for every page, with its stored bytes and, if it is a leaf, its entries.
func (r Reader) All(ctx context.Context, root Ref, each func(id int64, page []byte, entries []Entry) error) error {
	if root.ID == 0 {
		return nil
	}
	return r.all(ctx, []Ref{root}, each)
}

func (r Reader) all(ctx context.Context, refs []Ref, each func(int64, []byte, []Entry) error) error {
	pages, err := r.load(ctx, refs...)
	for i := 0; err == nil && i < len(pages); i++ {
		if p := pages[i]; p.children == nil {
			err = each(p.ID, p.encode(), p.entries)
		} else if err = each(p.ID, p.encode(), nil); err == nil {
			err = r.all(ctx, p.children, each)
		}
	}
	return err
}
