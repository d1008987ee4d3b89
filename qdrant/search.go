package qdrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
)

// Search implements adapter.Backend, with as few requests as the server allows.
func (b *Backend) Search(ctx context.Context, queries []adapter.Query) ([][]adapter.Hit, error) {
	c, err := b.collection(ctx)
	if err != nil {
		return nil, err
	}
	if len(queries) == 1 && b.mayFindAll(ctx, c, &queries[0]) {
		hits, err := b.search(ctx, c, queries, false)
		if err != nil || !slices.ContainsFunc(hits[0], func(h adapter.Hit) bool { return !admits(&queries[0], &h) }) {
			return hits, err
		}
		b.soleReadership.Store(nil)
	}
	return b.search(ctx, c, queries, true)
}

func (b *Backend) search(ctx context.Context, c *collection, queries []adapter.Query, byHints bool) ([][]adapter.Hit, error) {
	var requests []*pb.QueryPoints
	var askedBy []int
	for i := range queries {
		pages, err := c.requests(&queries[i], byHints)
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
func (c *collection) requests(q *adapter.Query, byHints bool) (pages []*pb.QueryPoints, err error) {
	if q.Limit < 0 {
		return nil, invalid("a search for %d results", q.Limit)
	}
	if err := checkFinite(q.Vector); err != nil {
		return nil, err
	}
	where, some, err := selection(q, byHints)
	if err != nil || c == nil {
		return nil, err
	}
	if err := c.checkSize(len(q.Vector)); err != nil || !some {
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
