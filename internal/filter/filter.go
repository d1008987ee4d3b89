// Package filter reads filters in Qdrant's REST JSON, and evaluates them as Qdrant does.
//
// A filter sees a point's metadata, and its text under the key "content". It
// cannot see the point's scope, which a backend checks apart from it.
package filter

import "time"

const (
	// ContentKey is the key of a point's text.
	ContentKey = "content"
	// Reserved starts the keys of Colorfast's own hints, which no filter may name.
	Reserved = "colorfast"
	// MaxConditions is the most conditions in a filter. A list of values or IDs counts as one.
	MaxConditions = 1000
)

// A Filter holds if all its clauses do. A nil Filter always holds.
type Filter struct {
	Must      []Condition
	Should    []Condition // at least one, if there are any
	MustNot   []Condition
	MinShould []Condition // at least MinCount
	MinCount  int
}

// A Condition is a test of the values under a key.
type Condition struct {
	Key  Key // zero for *Filter and HasID
	Test Test
}

// A Test is *Filter or one of the types below.
type Test interface{ test() }

type (
	// In holds for a value in the set: "value" and "any".
	In Set
	// Except holds for a value, other than null, outside the set.
	Except Set
	// Bool holds for that boolean.
	Bool bool
	// Text holds for a string that contains it.
	Text string
	// Phrase differs from Text only where Qdrant has a full-text index.
	Phrase string
	// TextAny holds for a string that contains one of its words.
	TextAny string
	// Range holds for a number within the bounds.
	Range Bounds[float64]
	// TimeRange holds for a date or time within the bounds.
	TimeRange Bounds[time.Time]
	// Count holds if the number of values is within the bounds.
	Count Bounds[uint64]
	// IsEmpty holds if the key is absent, null or an empty list.
	IsEmpty struct{}
	// IsNull holds if the key is null.
	IsNull struct{}
	// HasID holds for these points. The IDs are canonical and sorted.
	HasID []string
	// Nested holds if one object of a list passes the whole filter.
	Nested struct{ Filter *Filter }
	// GeoBox holds for a place inside the box.
	GeoBox struct{ TopLeft, BottomRight Place }
	// GeoRadius holds for a place nearer to the centre than Meters.
	GeoRadius struct {
		Center Place
		Meters float64
	}
)

// A Set holds sorted strings or sorted integers, never both.
type Set struct {
	Strings  []string
	Integers []int64
}

// Bounds limit a value. Those that are nil do not.
type Bounds[T float64 | uint64 | time.Time] struct{ Gt, Gte, Lt, Lte *T }

// A Place is a latitude and a longitude, in degrees.
type Place struct{ Lat, Lon float64 }

func (*Filter) test()   {}
func (In) test()        {}
func (Except) test()    {}
func (Bool) test()      {}
func (Text) test()      {}
func (Phrase) test()    {}
func (TextAny) test()   {}
func (Range) test()     {}
func (TimeRange) test() {}
func (Count) test()     {}
func (IsEmpty) test()   {}
func (IsNull) test()    {}
func (HasID) test()     {}
func (Nested) test()    {}
func (GeoBox) test()    {}
func (GeoRadius) test() {}
