package qdrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter/api"
)

// A collection is what requests need to know about one. It does not change.
type collection struct {
	name     string
	vector   string // empty for the unnamed one
	size     int
	distance pb.Distance
	indexes  map[string]*pb.PayloadSchemaInfo

	replicated  bool
	outvotes    bool // most of its replicas can correct one
	keyed       bool // it has custom sharding
	ordering    *pb.WriteOrdering
	consistency *pb.ReadConsistency

	maxRead, maxWrite, maxIDs int  // points in one request, which strict mode can lower
	exact                     bool // it lets points be counted exactly
}

// batchSize is the most IDs or points in a request.
const batchSize = 1024

// collection returns nil, and no error, if there is none yet.
func (b *Backend) collection(ctx context.Context) (*collection, error) {
	if c := b.known.Load(); c != nil {
		return c, nil
	}
	reply, err := b.collections.Get(ctx, &pb.GetCollectionInfoRequest{CollectionName: b.config.Collection})
	if errors.Is(err, errAbsent) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c, err := describe(reply.GetResult(), &b.config)
	if err == nil {
		b.known.Store(c)
	}
	return c, err
}

func describe(info *pb.CollectionInfo, config *Config) (*collection, error) {
	params := info.GetConfig().GetParams()
	vectors := params.GetVectorsConfig().GetParamsMap().GetMap()
	if unnamed := params.GetVectorsConfig().GetParams(); unnamed != nil {
		vectors = map[string]*pb.VectorParams{"": unnamed}
	}
	c := &collection{name: config.Collection, vector: config.Vector, indexes: info.GetPayloadSchema()}
	names := slices.Sorted(maps.Keys(vectors))
	if c.vector == "" && len(names) == 1 {
		c.vector = names[0]
	}
	v := vectors[c.vector]
	switch {
	case v == nil:
		return nil, invalid("the collection %q has the dense vectors %q; set Vector to the one to use", c.name, names)
	case v.GetMultivectorConfig() != nil:
		return nil, fmt.Errorf("%w: the collection %q holds several vectors for each point under one name; use another collection", api.ErrFormat, c.name)
	case config.Distance != "" && distances[config.Distance] != v.GetDistance():
		return nil, invalid("the collection %q measures distance by %s, not by %s; change the setting, or use another collection", c.name, v.GetDistance(), config.Distance)
	}
	c.size, c.distance = int(v.GetSize()), v.GetDistance()

	ordering := config.Ordering
	c.replicated, c.keyed = params.GetReplicationFactor() > 1, params.GetShardingMethod() == pb.ShardingMethod_Custom
	if config.ShardKey != "" && !c.keyed {
		return nil, invalid("the collection %q has no custom sharding; leave the shard key out", c.name)
	}
	if c.replicated {
		ordering = cmp.Or(ordering, "medium")
	}
	c.ordering, c.consistency = orderings[ordering], consistencies[config.ReadConsistency]
	c.outvotes = params.GetReplicationFactor() > 2

	strict := info.GetConfig().GetStrictModeConfig()
	limit := func(ours int, theirs uint64) int {
		if strict.GetEnabled() && theirs > 0 {
			return int(min(uint64(ours), theirs))
		}
		return ours
	}
	c.maxRead = limit(math.MaxInt32, uint64(strict.GetMaxQueryLimit()))
	c.maxWrite = limit(batchSize, strict.GetUpsertMaxBatchsize())
	c.maxIDs = limit(min(batchSize, c.maxRead), strict.GetConditionMaxSize())
	// A rate limit costs a token a point. A quarter of a minute's tokens is earned back within a request's time.
	reads, writes := uint64(strict.GetReadRateLimit()+3)/4, uint64(strict.GetWriteRateLimit()+3)/4
	c.maxWrite, c.maxIDs = limit(c.maxWrite, writes), limit(limit(c.maxIDs, reads), writes)
	c.exact = !strict.GetEnabled() || strict.SearchAllowExact == nil || *strict.SearchAllowExact
	return c, nil
}

func (c *collection) checkSize(size int) error {
	if size == c.size {
		return nil
	}
	return fmt.Errorf("%w: the collection %q holds vectors of %d dimensions, and this one has %d; use the embedder that wrote it, or another collection",
		api.ErrDimensions, c.name, c.size, size)
}

// Prepare implements adapter.Backend. It adds the payload indexes that are absent,
// and changes nothing else in a collection that exists.
func (b *Backend) Prepare(ctx context.Context, dimensions int) error {
	b.known.Store(nil)
	_, err := b.prepare(ctx, dimensions)
	return err
}

func (b *Backend) prepare(ctx context.Context, dimensions int) (*collection, error) {
	if dimensions <= 0 {
		return nil, fmt.Errorf("%w: a vector has no dimensions; open the store with an embedder", api.ErrDimensions)
	}
	c, err := b.collection(ctx)
	if err == nil && c == nil {
		c, err = b.create(ctx, dimensions)
	}
	if err != nil {
		return nil, err
	}
	if err := c.checkSize(dimensions); err != nil {
		return nil, err
	}
	return c, b.index(ctx, c)
}

func (b *Backend) create(ctx context.Context, dimensions int) (*collection, error) {
	if b.config.ShardKey != "" {
		return nil, invalid("there is no collection %q; make it with custom sharding and its shard key, or leave the shard key out", b.config.Collection)
	}
	params := &pb.VectorParams{Size: uint64(dimensions), Distance: distances[cmp.Or(b.config.Distance, "cosine")]}
	vectors := pb.NewVectorsConfig(params)
	if b.config.Vector != "" {
		vectors = pb.NewVectorsConfigMap(map[string]*pb.VectorParams{b.config.Vector: params})
	}
	_, err := b.collections.Create(ctx, &pb.CreateCollection{
		CollectionName:         b.config.Collection,
		VectorsConfig:          vectors,
		ShardNumber:            unlessZero(b.config.Shards),
		ReplicationFactor:      unlessZero(b.config.Replicas),
		WriteConsistencyFactor: unlessZero(b.config.WriteConsistency),
	})
	if err != nil && !errors.Is(err, errExists) {
		return nil, fmt.Errorf("making the collection %q: %w", b.config.Collection, err)
	}
	b.indexed.Store(false)
	c, err := b.collection(ctx)
	if err == nil && c == nil {
		err = fmt.Errorf("%w: the collection %q is gone as soon as it was made", api.ErrUnavailable, b.config.Collection)
	}
	return c, err
}

// index indexes every key that Colorfast itself filters on, as strict mode demands.
func (b *Backend) index(ctx context.Context, c *collection) error {
	if b.indexed.Load() {
		return nil
	}
	keyword, tenant := pb.FieldType_FieldTypeKeyword.Enum(), &pb.KeywordIndexParams{IsTenant: new(true)}
	for _, index := range []*pb.CreateFieldIndexCollection{
		{FieldName: scopeKey, FieldType: keyword, FieldIndexParams: pb.NewPayloadIndexParamsKeyword(tenant)},
		{FieldName: shelfKey, FieldType: keyword},
		{FieldName: messageKey, FieldType: pb.FieldType_FieldTypeBool.Enum()},
		{FieldName: namespaceKey, FieldType: keyword},
	} {
		if c.indexes[index.FieldName] != nil {
			continue
		}
		index.CollectionName, index.Wait, index.Ordering = c.name, new(true), c.ordering
		if _, err := b.points.CreateFieldIndex(ctx, index); err != nil {
			return fmt.Errorf("indexing %s in the collection %q: %w", index.FieldName, c.name, err)
		}
	}
	b.indexed.Store(true)
	return nil
}

func unlessZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
