package qdrant

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/internal/filter"
)

// Qdrant stores a payload as JSON, and its parser can misread the last bit of a
// long number, again each time it rewrites the point. The digest would take that for
// tampering. So a point with such a number also lists its floats as text, under floatsKey.
const (
	floatsKey = filter.Reserved + "_floats"
	// safeDigits is the length up to which a decimal is always read exactly.
	safeDigits = 15
	// maxDrift is in steps between neighbouring floats. A greater change is not the parser's.
	maxDrift = 256
)

// floats appends the floats in v, in the order of their keys.
func floats(out []*float64, v *pb.Value) []*float64 {
	switch v := v.GetKind().(type) {
	case *pb.Value_DoubleValue:
		out = append(out, &v.DoubleValue)
	case *pb.Value_ListValue:
		for _, item := range v.ListValue.GetValues() {
			out = floats(out, item)
		}
	case *pb.Value_StructValue:
		fields := v.StructValue.GetFields()
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			out = floats(out, fields[key])
		}
	}
	return out
}

func floatsOf(payload map[string]*pb.Value) []*float64 {
	return floats(nil, pb.NewValueStruct(&pb.Struct{Fields: payload}))
}

// listFloats returns the value for floatsKey, or nil if no float can drift.
func listFloats(payload map[string]*pb.Value) *pb.Value {
	var texts []string
	needed := false
	for _, x := range floatsOf(payload) {
		needed = needed || len(strconv.FormatFloat(*x, 'f', -1, 64)) > safeDigits
		texts = append(texts, strconv.FormatFloat(*x, 'g', -1, 64))
	}
	if !needed {
		return nil
	}
	return pb.NewValueString(strings.Join(texts, " "))
}

// restoreFloats undoes the drift, and leaves any other change for the digest to see.
func restoreFloats(payload map[string]*pb.Value) {
	texts := strings.Fields(payload[floatsKey].GetStringValue())
	if len(texts) == 0 {
		return
	}
	stored := floatsOf(payload)
	for i := range min(len(texts), len(stored)) {
		exact, err := strconv.ParseFloat(texts[i], 64)
		if a, b := math.Float64bits(exact), math.Float64bits(*stored[i]); err == nil && max(a, b)-min(a, b) <= maxDrift {
			*stored[i] = exact
		}
	}
}

// pinFloats lists the floats of points that another program wrote, before a change to their hints moves them.
func (b *Backend) pinFloats(ctx context.Context, c *collection, ids []*pb.PointId, shards *pb.ShardKeySelector) error {
	found, err := b.retrieve(ctx, c, ids, false)
	if err != nil {
		return err
	}
	var updates []*pb.PointsUpdateOperation
	for _, r := range found {
		if list := listFloats(r.GetPayload()); list != nil && r.GetPayload()[floatsKey] == nil {
			updates = append(updates, pb.NewPointsUpdateSetPayload(&pb.PointsUpdateOperation_SetPayload{
				Payload: map[string]*pb.Value{floatsKey: list}, PointsSelector: thoseOf(r.GetId()), ShardKeySelector: shards,
			}))
		}
	}
	for batch := range slices.Chunk(updates, c.maxWrite) {
		_, err := b.points.UpdateBatch(ctx, &pb.UpdateBatchPoints{CollectionName: c.name, Wait: new(true), Ordering: c.ordering, Operations: batch})
		if err != nil {
			return err
		}
	}
	return nil
}
