package qdrant

import (
	"context"

	pb "github.com/qdrant/go-client/qdrant"
)

// ScopeIDs returns the IDs of the points that have this scope.
func (b *Backend) ScopeIDs(ctx context.Context, scope string) (ids []string, err error) {
	c, err := b.collection(ctx)
	if c == nil {
		return nil, err
	}
	if err := b.index(ctx, c); err != nil { // strict mode filters only on an index
		return nil, err
	}
	request := &pb.ScrollPoints{
		CollectionName: c.name, Filter: &pb.Filter{Must: []*pb.Condition{pb.NewMatchKeyword(scopeKey, scope)}},
		Limit: new(uint32(min(batchSize, c.maxRead))), WithPayload: pb.NewWithPayload(false),
	}
	for {
		reply, err := b.scroll(ctx, c, request)
		if err != nil {
			return nil, err
		}
		for _, r := range reply.GetResult() {
			ids = append(ids, idString(r.GetId()))
		}
		if request.Offset = reply.GetNextPageOffset(); request.Offset == nil {
			return ids, nil
		}
	}
}
