package lookup

import (
	"context"
	"crypto/sha256"
	"slices"
)

// An Edit is what must be stored for a tree to have a new Root.
type Edit struct {
	Root
	Pages   []*Page  // to be put under their IDs
	Bytes   [][]byte // of each of Pages
	Dropped []int64
}

// Apply adds some entries to a tree and then removes others. Both lists are sorted.
// No page keeps a trace of what was removed.
func (r Reader) Apply(ctx context.Context, root Root, add, remove []Entry) (*Edit, error) {
	e := &Edit{Root: root}
	if len(add)+len(remove) == 0 {
		return e, nil
	}
	top := new(Page)
	if root.ID != 0 {
		pages, err := r.load(ctx, root.Ref)
		if err == nil && r.Cache != nil && len(add) <= maxChildren*maxChildren { // more might not stay cached
			err = r.Warm(ctx, root.Ref, add)
		}
		if err != nil {
			return nil, err
		}
		top = pages[0]
	}
	level := new(Page)
	if err := r.apply(ctx, e, top, add, remove, level); err != nil {
		return nil, err
	}
	for len(level.children) > 1 {
		below := level
		level = new(Page)
		e.write(below, level)
	}
	if e.Ref = (Ref{}); len(level.children) == 1 {
		e.Ref = level.children[0]
	}
	return e, nil
}

// apply adds to parent the pages that take old's place.
func (r Reader) apply(ctx context.Context, e *Edit, old *Page, add, remove []Entry, parent *Page) error {
	p := &Page{ID: old.ID}
	if old.children == nil {
		if p.entries = Merge(old.entries, add); len(remove) > 0 {
			p.entries = slices.DeleteFunc(p.entries, func(x Entry) bool {
				i := rank(remove, x)
				return i < len(remove) && remove[i] == x
			})
		}
		e.write(p, parent)
		return nil
	}
	adds, removes := make([][]Entry, len(old.children)), make([][]Entry, len(old.children))
	var refs []Ref
	for i, ref := range old.children {
		if adds[i], removes[i] = old.share(i, &add), old.share(i, &remove); len(adds[i])+len(removes[i]) > 0 {
			refs = append(refs, ref)
		}
	}
	changing, err := r.load(ctx, refs...)
	for i := 0; err == nil && i < len(old.children); i++ {
		if len(adds[i])+len(removes[i]) == 0 {
			p.entries, p.children = append(p.entries, old.entries[i]), append(p.children, old.children[i])
			continue
		}
		err, changing = r.apply(ctx, e, changing[0], adds[i], removes[i], p), changing[1:]
	}
	if err == nil {
		e.write(p, parent)
	}
	return err
}

// write cuts p into as few pages as hold it, and adds them to parent. The first keeps p's ID, if it has one.
func (e *Edit) write(p, parent *Page) {
	n, most := len(p.entries), maxEntries
	if p.children != nil {
		most = maxChildren
	}
	if n == 0 && p.ID != 0 {
		e.Dropped = append(e.Dropped, p.ID)
	}
	for i, parts := 0, (n+most-1)/most; i < parts; i++ {
		from, to := i*n/parts, (i+1)*n/parts
		part := &Page{Ref: p.Ref, entries: p.entries}
		if parts > 1 {
			part.entries = slices.Clone(p.entries[from:to])
		}
		if p.children != nil {
			part.children = slices.Clone(p.children[from:to])
		}
		if i > 0 || p.ID == 0 {
			e.LastID++
			part.ID = e.LastID
		}
		b := part.encode()
		part.Hash = sha256.Sum256(b)
		e.Pages, e.Bytes = append(e.Pages, part), append(e.Bytes, b)
		parent.entries, parent.children = append(parent.entries, part.entries[0]), append(parent.children, part.Ref)
	}
}
