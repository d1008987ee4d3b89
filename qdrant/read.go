package qdrant

import (
	"context"
	"encoding/json"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter"
)

var withPayload = pb.NewWithPayload(true)

// Get implements adapter.Backend. A collection that measures by cosine returns unit vectors.
func (b *Backend) Get(ctx context.Context, ids []string, withVectors bool) ([]adapter.Point, error) {
	points := make([]adapter.Point, 0, len(ids))
	err := b.inBatches(ctx, ids, func(c *collection, ids []*pb.PointId) error {
		found, err := b.retrieve(ctx, c, ids, withVectors)
		for _, r := range found {
			p := b.decode(r.GetId(), r.GetPayload())
			vector := r.GetVectors().GetVector()
			if vector == nil {
				vector = r.GetVectors().GetVectors().GetVectors()[c.vector]
			}
			p.Vector = vector.GetDenseVector().GetData()
			points = append(points, p)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return points, nil
}

// Scan implements adapter.Backend.
func (b *Backend) Scan(ctx context.Context, filter json.RawMessage, cursor string, limit int) (points []adapter.Point, next string, err error) {
	offset := pointID(cursor)
	if limit <= 0 || cursor != "" && offset == nil {
		return nil, "", invalid("a page needs room for a point, and a cursor that Scan gave")
	}
	c, where, err := b.filtered(ctx, filter)
	if c == nil {
		return nil, "", err
	}
	reply, err := b.scroll(ctx, c, &pb.ScrollPoints{
		CollectionName: c.name, Filter: where, Offset: offset, Limit: new(uint32(min(limit, batchSize, c.maxRead))), WithPayload: withPayload,
	})
	for _, r := range reply.GetResult() {
		points = append(points, b.decode(r.GetId(), r.GetPayload()))
	}
	return points, idString(reply.GetNextPageOffset()), err
}

// Count implements adapter.Backend. Where strict mode forbids an exact count, it counts pages.
func (b *Backend) Count(ctx context.Context, filter json.RawMessage) (int64, error) {
	c, where, err := b.filtered(ctx, filter)
	if c == nil {
		return 0, err
	}
	if !c.exact {
		return b.countByScan(ctx, filter)
	}
	reply, err := byMajority(ctx, c, func(ctx context.Context, from *pb.ReadConsistency, options ...grpc.CallOption) (*pb.CountResponse, error) {
		return b.points.Count(ctx, &pb.CountPoints{CollectionName: c.name, Filter: where, Exact: new(true), ReadConsistency: from}, options...)
	})
	return int64(reply.GetResult().GetCount()), err
}

func (b *Backend) countByScan(ctx context.Context, filter json.RawMessage) (n int64, err error) {
	for cursor := ""; ; {
		var page []adapter.Point
		page, cursor, err = b.Scan(ctx, filter, cursor, batchSize)
		if n += int64(len(page)); err != nil || cursor == "" {
			return n, err
		}
	}
}

// filtered returns the collection, if there is one, and the filter in the client's form.
func (b *Backend) filtered(ctx context.Context, filter json.RawMessage) (*collection, *pb.Filter, error) {
	where, err := parseFilter(filter)
	if err != nil {
		return nil, nil, err
	}
	c, err := b.collection(ctx)
	return c, where, err
}
