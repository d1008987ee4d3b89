package filter

import (
	"math"
	"slices"
	"strconv"
	"time"
	"uuid"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter/api"
)

// field reads a condition that has a key and one test.
func (p *parser) field(n node) Condition {
	o := p.object(n, "key", "match", "range", "values_count", "geo_bounding_box", "geo_radius")
	c := Condition{Key: p.key(o.get("key"))}
	delete(o.members, "key")
	name := p.only(n, o)
	switch n := o.get(name); name {
	case "match":
		c.Test = p.match(n)
	case "range":
		if slices.ContainsFunc(n.Get("@values").Array(), func(v gjson.Result) bool { return v.Type == gjson.String }) {
			c.Test = TimeRange(bounds(p, n, p.time))
		} else {
			c.Test = Range(bounds(p, n, p.number))
		}
	case "values_count":
		c.Test = Count(bounds(p, n, p.whole))
	case "geo_bounding_box":
		o := p.object(n, "top_left", "bottom_right")
		c.Test = GeoBox{p.place(o.get("top_left")), p.place(o.get("bottom_right"))}
	case "geo_radius":
		o := p.object(n, "center", "radius")
		c.Test = GeoRadius{p.place(o.get("center")), p.number(o.get("radius"))}
	}
	return c
}

func (p *parser) match(n node) Test {
	o := p.object(n, "value", "any", "except", "text", "phrase", "text_any")
	name := p.only(n, o)
	switch n := o.get(name); name {
	case "value":
		if n.IsBool() {
			return Bool(n.Bool())
		}
		return In(p.set([]node{n}))
	case "any":
		return In(p.set(p.list(n)))
	case "except":
		return Except(p.set(p.list(n)))
	case "text":
		return Text(p.text(n))
	case "phrase":
		return Phrase(p.text(n))
	case "text_any":
		return TextAny(p.text(n))
	}
	return nil
}

func (p *parser) set(values []node) (s Set) {
	for _, n := range values {
		if i, ok := asInteger(n.Result); ok {
			s.Integers = append(s.Integers, i)
		} else {
			p.check(n.Type == gjson.String, n, "must be a string or an integer; match other numbers with range")
			s.Strings = append(s.Strings, n.Str)
		}
		p.check(s.Strings == nil || s.Integers == nil, n, "must be of the same type as the values before it")
	}
	slices.Sort(s.Strings)
	slices.Sort(s.Integers)
	return s
}

func bounds[T float64 | uint64 | time.Time](p *parser, n node, read func(node) T) Bounds[T] {
	o := p.object(n, "gt", "gte", "lt", "lte")
	bound := func(name string) *T {
		if n := o.get(name); n.Exists() {
			return new(read(n))
		}
		return nil
	}
	return Bounds[T]{bound("gt"), bound("gte"), bound("lt"), bound("lte")}
}

func (p *parser) ids(n node) (ids HasID) {
	for _, n := range p.list(n) {
		id, ok := CanonicalID(n.String())
		p.check(ok, n, "must be a UUID or a whole number")
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

// CanonicalID returns a point ID, which is a UUID or a whole number, as a store spells it.
func CanonicalID(id string) (canonical string, ok bool) {
	if u, err := uuid.Parse(id); err == nil {
		return u.String(), true
	}
	n, err := strconv.ParseUint(id, 10, 64)
	return strconv.FormatUint(n, 10), err == nil
}

func (p *parser) key(n node) Key {
	p.check(len(n.Str) <= api.MaxName, n, "is longer than "+strconv.Itoa(api.MaxName)+" bytes")
	if p.err != nil {
		return Key{}
	}
	key, ok := parseKey(p.text(n))
	p.check(ok, n, `must be a path such as a.b or a[].b; put a name with other signs in double quotes`)
	return key
}

func (p *parser) text(n node) string {
	p.check(n.Type == gjson.String, n, "must be a string")
	return n.Str
}

func (p *parser) number(n node) float64 {
	p.check(n.Type == gjson.Number && !math.IsInf(n.Num, 0), n, "must be a number")
	return n.Num
}

func (p *parser) whole(n node) uint64 {
	i, ok := asInteger(n.Result)
	p.check(ok && i >= 0, n, "must be a whole number")
	return uint64(i)
}

func (p *parser) time(n node) time.Time {
	t, ok := asTime(n.Result)
	p.check(ok, n, "must be a time such as 2030-01-31 or 2030-01-31T09:00:00Z, or all bounds must be numbers")
	return t
}

func (p *parser) place(n node) Place {
	o := p.object(n, "lat", "lon")
	place := Place{p.number(o.get("lat")), p.number(o.get("lon"))}
	p.check(math.Abs(place.Lat) <= 90 && math.Abs(place.Lon) <= 180, n, "must have lat within ±90 and lon within ±180")
	return place
}
