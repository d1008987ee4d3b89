package qdrant

import (
	"context"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter"
)

// batchBytes is about the most that one write carries. Proxies often refuse more.
const batchBytes = 3 << 20

// Put implements adapter.Backend. It checks all of the points before it writes any.
func (b *Backend) Put(ctx context.Context, points []adapter.Point) (err error) {
	if len(points) == 0 {
		return nil
	}
	encoded := make([]*pb.PointStruct, len(points))
	for i := range points {
		if encoded[i], err = b.encode(&points[i]); err != nil {
			return err
		}
	}
	c, err := b.prepare(ctx, len(points[0].Vector))
	if err != nil {
		return err
	}
	for i, p := range points {
		if err := c.checkSize(len(p.Vector)); err != nil {
			return err
		}
		if c.vector == "" {
			encoded[i].Vectors = pb.NewVectorsDense(p.Vector)
		} else {
			encoded[i].Vectors = pb.NewVectorsMap(map[string]*pb.Vector{c.vector: pb.NewVectorDense(p.Vector)})
		}
	}
	first, bytes := 0, 0
	for i, p := range points {
		bytes += len(p.Text) + len(p.Metadata) + 4*len(p.Vector)
		if end := i + 1; end == len(points) || end-first == c.maxWrite || bytes >= batchBytes {
			request := &pb.UpsertPoints{CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Points: encoded[first:end]}
			if _, err := b.points.Upsert(ctx, request); err != nil {
				return err
			}
			first, bytes = end, 0
		}
	}
	return nil
}

// Shelve implements adapter.Backend.
func (b *Backend) Shelve(ctx context.Context, ids []string, scope string, shelf adapter.Shelf) error {
	hints := map[string]*pb.Value{scopeKey: hint(scope), shelfKey: hint(string(shelf))}
	return b.inBatches(ctx, ids, func(c *collection, ids []*pb.PointId) error {
		if err := b.pinFloats(ctx, c, ids); err != nil {
			return err
		}
		if err := b.index(ctx, c); err != nil {
			return err
		}
		_, err := b.points.SetPayload(ctx, &pb.SetPayloadPoints{
			CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Payload: hints, PointsSelector: thoseOf(ids...),
		})
		return err
	})
}

// thoseOf selects those of the points that exist. A plain list of IDs fails if one does not.
func thoseOf(ids ...*pb.PointId) *pb.PointsSelector {
	return pb.NewPointsSelectorFilter(&pb.Filter{Must: []*pb.Condition{pb.NewHasID(ids...)}})
}

func hint(text string) *pb.Value {
	if text == "" {
		return pb.NewValueNull() // removes the key
	}
	return pb.NewValueString(text)
}

// Delete implements adapter.Backend. The server stops returning the points at
// once, and keeps their bytes until it rewrites its log and segments.
func (b *Backend) Delete(ctx context.Context, ids []string) error {
	return b.inBatches(ctx, ids, func(c *collection, ids []*pb.PointId) error {
		_, err := b.points.Delete(ctx, &pb.DeletePoints{
			CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Points: pb.NewPointsSelectorIDs(ids),
		})
		return err
	})
}

// inBatches calls f on a few IDs at a time, if the collection exists.
func (b *Backend) inBatches(ctx context.Context, ids []string, f func(*collection, []*pb.PointId) error) error {
	c, err := b.collection(ctx)
	if c == nil {
		return err
	}
	for batch := range slices.Chunk(pointIDs(ids), c.maxIDs) {
		if err := f(c, batch); err != nil {
			return err
		}
	}
	return nil
}
