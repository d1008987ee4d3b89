package filter

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Match reports whether a point passes the filter. Its metadata is a JSON object, or empty.
func (f *Filter) Match(id, text, metadata string) bool {
	return f == nil || f.holds(subject{id: id, text: text, fields: gjson.Parse(metadata)})
}

// A subject is a point or, with no id, an object inside its metadata.
type subject struct {
	id, text string
	fields   gjson.Result
}

// has reports whether test holds for any value under the key.
func (s subject) has(k Key, test func(gjson.Result) bool) bool {
	if s.id != "" && k.steps[0].name == ContentKey {
		return len(k.steps) == 1 && test(gjson.Result{Type: gjson.String, Str: s.text})
	}
	return reach(s.fields, k.steps, test)
}

func (f *Filter) holds(s subject) bool {
	return s.passes(f.Must, len(f.Must)) && s.passes(f.Should, min(1, len(f.Should))) &&
		!s.passes(f.MustNot, 1) && s.passes(f.MinShould, f.MinCount)
}

// passes reports whether at least n of the conditions hold.
func (s subject) passes(conditions []Condition, n int) bool {
	for ; n > 0 && len(conditions) >= n; conditions = conditions[1:] {
		if conditions[0].holds(s) {
			n--
		}
	}
	return n == 0
}

func (c Condition) holds(s subject) bool {
	switch t := c.Test.(type) {
	case *Filter:
		return t.holds(s)
	case HasID:
		_, found := slices.BinarySearch(t, s.id)
		return found
	case IsEmpty:
		return !s.has(c.Key, func(v gjson.Result) bool { return count(v) > 0 })
	case IsNull:
		return s.has(c.Key, func(v gjson.Result) bool { return v.Type == gjson.Null })
	case Count:
		return s.has(c.Key, func(v gjson.Result) bool { return Bounds[uint64](t).hold(count(v), cmp.Compare) })
	case Nested:
		return s.has(c.Key, func(v gjson.Result) bool { return v.IsObject() && t.Filter.holds(subject{fields: v}) })
	}
	return s.has(c.Key, func(v gjson.Result) bool {
		if v.IsArray() {
			return reach(v, []step{{index: every}}, c.accepts)
		}
		return c.accepts(v)
	})
}

// accepts tests one value. A list inside a list is one value.
func (c Condition) accepts(v gjson.Result) bool {
	switch t := c.Test.(type) {
	case In:
		return Set(t).has(v)
	case Except:
		return v.Type != gjson.Null && !Set(t).has(v)
	case Bool:
		return v.IsBool() && v.Bool() == bool(t)
	case Text:
		return contains(v, string(t))
	case Phrase:
		return contains(v, string(t))
	case TextAny:
		return slices.ContainsFunc(strings.Fields(string(t)), func(word string) bool { return contains(v, word) })
	case Range:
		return v.Type == gjson.Number && Bounds[float64](t).hold(v.Num, cmp.Compare)
	case TimeRange:
		when, ok := asTime(v)
		return ok && Bounds[time.Time](t).hold(when, time.Time.Compare)
	case GeoBox:
		p, ok := asPlace(v)
		return ok && t.contains(p)
	case GeoRadius:
		p, ok := asPlace(v)
		return ok && meters(t.Center, p) < t.Meters
	}
	return false
}

func (s Set) has(v gjson.Result) (found bool) {
	if v.Type == gjson.String {
		_, found = slices.BinarySearch(s.Strings, v.Str)
	} else if n, ok := asInteger(v); ok {
		_, found = slices.BinarySearch(s.Integers, n)
	}
	return found
}

func (b Bounds[T]) hold(v T, compare func(T, T) int) bool {
	return (b.Gt == nil || compare(v, *b.Gt) > 0) && (b.Gte == nil || compare(v, *b.Gte) >= 0) &&
		(b.Lt == nil || compare(v, *b.Lt) < 0) && (b.Lte == nil || compare(v, *b.Lte) <= 0)
}

func contains(v gjson.Result, text string) bool {
	return v.Type == gjson.String && strings.Contains(v.Str, text)
}

func count(v gjson.Result) uint64 {
	switch {
	case v.Type == gjson.Null:
		return 0
	case v.IsArray():
		return v.Get("#").Uint()
	}
	return 1
}

func asInteger(v gjson.Result) (int64, bool) {
	if v.Type != gjson.Number {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Raw, 10, 64)
	return n, err == nil
}

// timeLayouts are the forms that Qdrant reads. A time with no zone is in UTC.
var timeLayouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04",
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z07:00",
	"2006-01-02T15:04:05 Z0700", "2006-01-02T15:04:05 UTC",
}

func asTime(v gjson.Result) (time.Time, bool) {
	text := strings.ToUpper(v.Str)
	if n := len(time.DateOnly); len(text) > n && text[n] == ' ' {
		text = text[:n] + "T" + text[n+1:]
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func asPlace(v gjson.Result) (Place, bool) {
	lat, lon := v.Get("lat"), v.Get("lon")
	return Place{lat.Num, lon.Num}, v.IsObject() && lat.Type == gjson.Number && lon.Type == gjson.Number
}

func (b GeoBox) contains(p Place) bool {
	east, west := p.Lon > b.TopLeft.Lon, p.Lon < b.BottomRight.Lon
	wraps := b.TopLeft.Lon > b.BottomRight.Lon // across the antimeridian
	return (east && west || wraps && (east || west)) && b.BottomRight.Lat < p.Lat && p.Lat < b.TopLeft.Lat
}

// meters is the haversine distance on a sphere of the Earth's mean radius.
func meters(a, b Place) float64 {
	const radius, rad = 6_371_008.8, math.Pi / 180
	lat, lon := math.Sin((b.Lat-a.Lat)*rad/2), math.Sin((b.Lon-a.Lon)*rad/2)
	return 2 * radius * math.Asin(math.Sqrt(lat*lat+math.Cos(a.Lat*rad)*math.Cos(b.Lat*rad)*lon*lon))
}
