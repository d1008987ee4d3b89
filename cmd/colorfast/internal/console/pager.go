package console

import (
	"cmp"
	"slices"
)

const pageSize = 25

// A list is one page of items, with the addresses of the pages round it. Those are
// given by an item, so that deciding calls on this page skips none on the next.
type list[T any] struct {
	Items                       []T
	Total                       int
	First, Previous, Next, Last string
}

// readList reads the page that p's address names. read returns the items that follow
// the one with the ID after, in the list's order or its reverse.
func readList[T any](p *page, id func(T) string, read func(after string, reverse bool, limit int) ([]T, error)) (list[T], error) {
	from := cmp.Or(p.Query.Get("before"), p.Query.Get("after"))
	reverse := p.Query.Get("before") != ""
	if from == "end" {
		from = ""
	}
	items, err := read(from, reverse, pageSize+1)
	earlier, later := from != "", len(items) > pageSize
	l := list[T]{Items: items[:min(len(items), pageSize)]}
	if reverse {
		slices.Reverse(l.Items)
		earlier, later = later, earlier
	}
	if earlier {
		l.First = p.With()
	}
	if earlier && len(l.Items) > 0 {
		l.Previous = p.With("before", id(l.Items[0]))
	}
	if later && len(l.Items) > 0 {
		l.Next, l.Last = p.With("after", id(l.Items[len(l.Items)-1])), p.With("before", "end")
	}
	return l, err
}
