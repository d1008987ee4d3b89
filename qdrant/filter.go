package qdrant

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/internal/filter"
)

// selection returns the points that a query may find, and false if there can be none.
// The caller's filter is one condition among others that must all hold, so it only narrows.
func selection(q *adapter.Query, byHints bool) (where *pb.Filter, some bool, err error) {
	own, err := parseFilter(q.Filter)
	if err != nil || !byHints {
		return own, err == nil, err
	}
	if where = hintsOf(q); where == nil {
		return nil, false, nil
	}
	if own != nil {
		where.Must = append(where.Must, pb.NewFilterAsCondition(own))
	}
	if len(q.IDs) > 0 {
		ids := pointIDs(q.IDs)
		if len(ids) == 0 {
			return nil, false, nil
		}
		where.Must = append(where.Must, pb.NewHasID(ids...))
	}
	return where, true, nil
}

// hintsOf returns the points whose hints suit a query, or nil if there can be none.
func hintsOf(q *adapter.Query) *pb.Filter {
	where := &pb.Filter{}
	if scopes := slices.DeleteFunc(slices.Clone(q.Scopes), func(s string) bool { return s == "" }); len(scopes) > 0 {
		where.Should = append(where.Should, keywords(scopeKey, scopes))
	}
	if q.Documents && !q.ScopedOnly {
		where.Should = append(where.Should, pb.NewIsEmpty(scopeKey))
	}
	if q.Documents {
		where.MustNot = append(where.MustNot, pb.NewMatchBool(messageKey, true))
	}
	switch len(where.Should) {
	case 0:
		return nil
	case 1:
		where.Must, where.Should = append(where.Must, where.Should...), nil
	}
	if len(q.Shelves) == 0 {
		where.MustNot = append(where.MustNot, pb.NewMatchKeyword(shelfKey, string(adapter.ShelfRetired)))
		return where
	}
	shelves := make([]string, len(q.Shelves))
	for i, shelf := range q.Shelves {
		shelves[i] = string(shelf)
	}
	where.Must = append(where.Must, keywords(shelfKey, shelves))
	return where
}

func keywords(key string, values []string) *pb.Condition {
	if len(values) == 1 {
		return pb.NewMatchKeyword(key, values[0])
	}
	return pb.NewMatchKeywords(key, values...)
}

func parseFilter(data []byte) (*pb.Filter, error) {
	f, err := filter.Parse(data)
	if f == nil {
		return nil, err
	}
	return translate(f), nil
}

func translate(f *filter.Filter) *pb.Filter {
	out := &pb.Filter{Must: conditions(f.Must), Should: conditions(f.Should), MustNot: conditions(f.MustNot)}
	if f.MinCount > 0 {
		out.MinShould = &pb.MinShould{Conditions: conditions(f.MinShould), MinCount: uint64(f.MinCount)}
	}
	return out
}

func conditions(list []filter.Condition) (out []*pb.Condition) {
	for _, c := range list {
		out = append(out, condition(c.Key.String(), c.Test))
	}
	return out
}

func condition(key string, test filter.Test) *pb.Condition {
	switch t := test.(type) {
	case *filter.Filter:
		return pb.NewFilterAsCondition(translate(t))
	case filter.Nested:
		return pb.NewNestedFilter(key, translate(t.Filter))
	case filter.In:
		if len(t.Integers) > 0 {
			return pb.NewMatchInts(key, t.Integers...)
		}
		return keywords(key, t.Strings)
	case filter.Except:
		if len(t.Integers) > 0 {
			return pb.NewMatchExceptInts(key, t.Integers...)
		}
		return pb.NewMatchExceptKeywords(key, t.Strings...)
	case filter.Bool:
		return pb.NewMatchBool(key, bool(t))
	case filter.Text:
		return pb.NewMatchText(key, string(t))
	case filter.Phrase:
		return pb.NewMatchPhrase(key, string(t))
	case filter.TextAny:
		return pb.NewMatchTextAny(key, string(t))
	case filter.Range:
		return pb.NewRange(key, &pb.Range{Gt: t.Gt, Gte: t.Gte, Lt: t.Lt, Lte: t.Lte})
	case filter.TimeRange:
		return pb.NewDatetimeRange(key, &pb.DatetimeRange{Gt: stamp(t.Gt), Gte: stamp(t.Gte), Lt: stamp(t.Lt), Lte: stamp(t.Lte)})
	case filter.Count:
		return pb.NewValuesCount(key, &pb.ValuesCount{Gt: t.Gt, Gte: t.Gte, Lt: t.Lt, Lte: t.Lte})
	case filter.IsEmpty:
		return pb.NewIsEmpty(key)
	case filter.IsNull:
		return pb.NewIsNull(key)
	case filter.HasID:
		return pb.NewHasID(pointIDs(t)...)
	case filter.GeoBox:
		return pb.NewGeoBoundingBox(key, t.TopLeft.Lat, t.TopLeft.Lon, t.BottomRight.Lat, t.BottomRight.Lon)
	case filter.GeoRadius:
		return pb.NewGeoRadius(key, t.Center.Lat, t.Center.Lon, float32(t.Meters))
	}
	// The server would skip an empty condition, and so widen the filter.
	panic(fmt.Sprintf("qdrant: no translation of %T", test))
}

func stamp(t *time.Time) *timestamppb.Timestamp {
	if t == nil {
		return nil
	}
	return timestamppb.New(*t)
}
