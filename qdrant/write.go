package qdrant

import (
	"context"
	"slices"
	"strconv"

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
	shard, err := b.shard(c)
	if err != nil {
		return err
	}
	first, bytes := 0, 0
	for i, p := range points {
		bytes += len(p.Text) + len(p.Metadata) + 4*len(p.Vector)
		if end := i + 1; end == len(points) || end-first == c.maxWrite || bytes >= batchBytes {
			request := &pb.UpsertPoints{CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Points: encoded[first:end], ShardKeySelector: shard}
			if _, err := b.points.Upsert(ctx, request); err != nil {
				return err
			}
			first, bytes = end, 0
		}
	}
	return nil
}

// shard returns where new points go.
func (b *Backend) shard(c *collection) (*pb.ShardKeySelector, error) {
	switch {
	case !c.keyed:
		return nil, nil
	case b.config.ShardKey == "":
		return nil, invalid("the collection %q has custom sharding; set ShardKey (shard_key) to where new points go", c.name)
	}
	key := pb.NewShardKey(b.config.ShardKey)
	if n, err := strconv.ParseUint(b.config.ShardKey, 10, 64); err == nil {
		key = pb.NewShardKeyNum(n)
	}
	return &pb.ShardKeySelector{ShardKeys: []*pb.ShardKey{key}}, nil
}

// allShards returns every shard key of a collection with custom sharding, since a change to a point must name its own.
func (b *Backend) allShards(ctx context.Context, c *collection) (*pb.ShardKeySelector, error) {
	if !c.keyed {
		return nil, nil
	}
	reply, err := b.collections.ListShardKeys(ctx, &pb.ListShardKeysRequest{CollectionName: c.name})
	all := &pb.ShardKeySelector{}
	for _, key := range reply.GetShardKeys() {
		all.ShardKeys = append(all.ShardKeys, key.GetKey())
	}
	return all, err
}

// Shelve implements adapter.Backend.
func (b *Backend) Shelve(ctx context.Context, ids []string, scope string, shelf adapter.Shelf) error {
	hints := map[string]*pb.Value{scopeKey: hint(scope), shelfKey: hint(string(shelf))}
	return b.changeInBatches(ctx, ids, func(c *collection, ids []*pb.PointId, shards *pb.ShardKeySelector) error {
		if err := b.pinFloats(ctx, c, ids, shards); err != nil {
			return err
		}
		if err := b.index(ctx, c); err != nil {
			return err
		}
		_, err := b.points.SetPayload(ctx, &pb.SetPayloadPoints{
			CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Payload: hints, PointsSelector: thoseOf(ids...), ShardKeySelector: shards,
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
	return b.changeInBatches(ctx, ids, func(c *collection, ids []*pb.PointId, shards *pb.ShardKeySelector) error {
		_, err := b.points.Delete(ctx, &pb.DeletePoints{
			CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Points: pb.NewPointsSelectorIDs(ids), ShardKeySelector: shards,
		})
		return err
	})
}

// changeInBatches is inBatches for a change, which must name the shards.
func (b *Backend) changeInBatches(ctx context.Context, ids []string, f func(*collection, []*pb.PointId, *pb.ShardKeySelector) error) error {
	var shards *pb.ShardKeySelector
	return b.inBatches(ctx, ids, func(c *collection, ids []*pb.PointId) (err error) {
		if shards == nil {
			if shards, err = b.allShards(ctx, c); err != nil {
				return err
			}
		}
		return f(c, ids, shards)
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
