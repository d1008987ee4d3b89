package qdrant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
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

// Search implements adapter.Backend, with as few requests as the server allows.
func (b *Backend) Search(ctx context.Context, queries []adapter.Query) ([][]adapter.Hit, error) {
	c, err := b.collection(ctx)
	if err != nil {
		return nil, err
	}
	var requests []*pb.QueryPoints
	var askedBy []int
	for i := range queries {
		pages, err := c.requests(&queries[i])
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			requests, askedBy = append(requests, page), append(askedBy, i)
		}
	}
	hits := make([][]adapter.Hit, len(queries))
	answers, err := b.query(ctx, c, requests)
	if err != nil {
		return nil, err
	}
	for n, answer := range answers {
		i := askedBy[n]
		hits[i] = slices.Grow(hits[i], len(answer.GetResult()))
		for _, r := range answer.GetResult() {
			h := adapter.Hit{Point: b.decode(r.GetId(), r.GetPayload()), Score: r.GetScore(), Nearness: r.GetScore()}
			if c.distance == pb.Distance_Euclid || c.distance == pb.Distance_Manhattan {
				h.Nearness = -h.Score
			}
			hits[i] = append(hits[i], h)
		}
	}
	return hits, nil
}

// query sends requests in batches. The client cannot read strict mode's limit on those, so it is found by halving.
func (b *Backend) query(ctx context.Context, c *collection, requests []*pb.QueryPoints) (answers []*pb.BatchResult, err error) {
	for len(requests) > 0 {
		n := min(len(requests), int(cmp.Or(b.maxQueries.Load(), math.MaxInt32)))
		reply, err := b.points.QueryBatch(ctx, &pb.QueryBatchPoints{CollectionName: c.name, QueryPoints: requests[:n], ReadConsistency: c.consistency})
		switch {
		case errors.Is(err, errBatch) && n > 1:
			b.maxQueries.Store(int64(n / 2))
		case err != nil:
			return nil, err
		case len(reply.GetResult()) != n:
			return nil, fmt.Errorf("%w: qdrant gave %d answers to %d queries", api.ErrUnavailable, len(reply.GetResult()), n)
		default:
			answers, requests = append(answers, reply.GetResult()...), requests[n:]
		}
	}
	return answers, nil
}

// requests checks a query and returns its pages: none if nothing can match it,
// as when c is nil, and several only where strict mode limits a page.
func (c *collection) requests(q *adapter.Query) (pages []*pb.QueryPoints, err error) {
	if q.Limit < 0 {
		return nil, invalid("a search for %d results", q.Limit)
	}
	if err := checkFinite(q.Vector); err != nil {
		return nil, err
	}
	where, err := selection(q)
	if err != nil || c == nil {
		return nil, err
	}
	if err := c.checkSize(len(q.Vector)); err != nil || where == nil {
		return nil, err
	}
	for offset := 0; offset < q.Limit; offset += c.maxRead {
		pages = append(pages, &pb.QueryPoints{
			CollectionName: c.name, Query: pb.NewQueryDense(q.Vector), Using: unlessZero(c.vector), Filter: where,
			Offset: unlessZero(uint64(offset)), Limit: new(uint64(min(q.Limit-offset, c.maxRead))),
			ScoreThreshold: unlessZero(q.Threshold), WithPayload: withPayload,
		})
	}
	return pages, nil
}
