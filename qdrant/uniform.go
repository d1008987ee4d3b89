package qdrant

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter"
)

// A collection often holds one scope's documents and nothing else. A search of those then needs no
// filter on the hints, which costs the server up to a fifth of its time. Its hits are checked here
// instead, and the first that the filter would have left out ends this for good.

// readership names the points that a plain search of documents may find, or is empty for any other search.
func readership(q *adapter.Query) string {
	if !q.Documents || len(q.IDs) > 0 || len(q.Shelves) > 0 {
		return ""
	}
	return fmt.Sprintf("%t %q", q.ScopedOnly, q.Scopes)
}

// mayFindAll reports whether a query is known to admit every point. The first to ask has the server looked over.
func (b *Backend) mayFindAll(ctx context.Context, c *collection, q *adapter.Query) bool {
	who := readership(q)
	if who == "" || c == nil {
		return false
	}
	b.surveyed.Do(func() { go b.survey(context.WithoutCancel(ctx), c, who, hintsOf(q)) })
	sole := b.soleReadership.Load()
	return sole != nil && *sole == who
}

func (b *Backend) survey(ctx context.Context, c *collection, who string, admitted *pb.Filter) {
	if admitted == nil {
		return
	}
	others, err := b.points.Scroll(ctx, &pb.ScrollPoints{
		CollectionName: c.name, Filter: &pb.Filter{MustNot: []*pb.Condition{pb.NewFilterAsCondition(admitted)}},
		Limit: new(uint32(1)), WithPayload: pb.NewWithPayload(false),
	}, tryOnce{})
	if err == nil && len(others.GetResult()) == 0 {
		b.soleReadership.Store(&who)
	}
}

// admits reports whether a plain search of documents may find a hit.
func admits(q *adapter.Query, h *adapter.Hit) bool {
	if h.Message || h.Shelf == adapter.ShelfRetired {
		return false
	} else if h.Scope == "" {
		return !q.ScopedOnly
	}
	return slices.Contains(q.Scopes, h.Scope)
}
