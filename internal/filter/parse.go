package filter

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter/api"
)

// Parse reads a filter. Empty input and null give nil. A part that it does not know
// is an api.ErrInvalid that says where the part is, and a filter past api.MaxText,
// api.MaxNesting or MaxConditions is an api.ErrTooLarge.
func Parse(data []byte) (*Filter, error) {
	if len(data) > api.MaxText {
		return nil, fmt.Errorf("%w: a filter of %d bytes; the most is %d", api.ErrTooLarge, len(data), api.MaxText)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 || string(data) == "null" {
		return nil, nil
	}
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	var p parser
	f := p.filter(node{gjson.ParseBytes(data), "filter"}, false)
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

func checkSyntax(data []byte) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(data))
	for first := true; first || d.StackDepth() > 0; first = false {
		if _, err := d.ReadToken(); err != nil {
			return fmt.Errorf("%w: the filter is not JSON: %w", api.ErrInvalid, err)
		}
		if d.StackDepth() > api.MaxNesting {
			return fmt.Errorf("%w: the filter is nested more than %d deep", api.ErrTooLarge, api.MaxNesting)
		}
	}
	if d.InputOffset() < int64(len(data)) {
		return fmt.Errorf("%w: text follows the filter's end, at byte %d", api.ErrInvalid, d.InputOffset())
	}
	return nil
}

// A node is a JSON value and where it stands, such as filter.must[0].
type node struct {
	gjson.Result
	at string
}

// A parser keeps the first error. What it returns after one means nothing.
type parser struct {
	err        error
	conditions int
}

func (p *parser) check(ok bool, n node, want string) {
	if !ok && p.err == nil {
		p.err = fmt.Errorf("%w: %s %s", api.ErrInvalid, n.at, want)
	}
}

// parts are an object's members. Null is absent, as Qdrant's own clients write it.
type parts struct {
	at      string
	members map[string]gjson.Result
}

func (o parts) get(name string) node { return node{o.members[name], o.at + "." + name} }

func (p *parser) object(n node, known ...string) parts {
	p.check(n.IsObject(), n, "must be an object")
	o := parts{n.at, map[string]gjson.Result{}}
	n.ForEach(func(name, v gjson.Result) bool {
		switch {
		case v.Type == gjson.Null:
		case slices.Contains(known, name.Str):
			o.members[name.Str] = v
		default:
			p.check(false, n, fmt.Sprintf("has the unknown or unsupported part %.60q; it may have %s",
				name.Str, strings.Join(known, ", ")))
		}
		return p.err == nil
	})
	return o
}

// only returns the name of the object's one part.
func (p *parser) only(n node, o parts) string {
	names := slices.Sorted(maps.Keys(o.members))
	if len(names) == 1 {
		return names[0]
	}
	p.check(false, n, fmt.Sprintf("must make exactly one test, and makes %d %v; join tests with must or should", len(names), names))
	return ""
}

func (p *parser) list(n node) []node {
	p.check(n.IsArray(), n, "must be a list")
	var nodes []node
	for i, v := range n.Array() {
		nodes = append(nodes, node{v, fmt.Sprintf("%s[%d]", n.at, i)})
	}
	return nodes
}

var clauses = []string{"must", "should", "must_not", "min_should"}

func (p *parser) filter(n node, nested bool) *Filter {
	o := p.object(n, clauses...)
	f := &Filter{
		Must:    p.clause(o.get("must"), nested),
		Should:  p.clause(o.get("should"), nested),
		MustNot: p.clause(o.get("must_not"), nested),
	}
	if least := o.get("min_should"); least.Exists() {
		o := p.object(least, "conditions", "min_count")
		f.MinShould = p.clause(o.get("conditions"), nested)
		p.check(len(f.MinShould) > 0, o.get("conditions"), "must list at least one condition")
		f.MinCount = int(min(p.whole(o.get("min_count")), MaxConditions+1))
		p.check(f.MinCount > 0, o.get("min_count"), "must be at least 1")
	}
	return f
}

// clause reads a list of conditions, or a single one.
func (p *parser) clause(n node, nested bool) (conditions []Condition) {
	if !n.Exists() {
		return nil
	}
	nodes := []node{n}
	if !n.IsObject() {
		nodes = p.list(n)
	}
	for _, n := range nodes {
		if p.conditions++; p.conditions > MaxConditions && p.err == nil {
			p.err = fmt.Errorf("%w: the filter has more than %d conditions; match a list of values with any", api.ErrTooLarge, MaxConditions)
		}
		if p.err != nil {
			return nil
		}
		c := p.condition(n, nested)
		p.check(nested || !c.Key.reserved(), n, "names a key that starts with "+Reserved+", which is reserved")
		conditions = append(conditions, c)
	}
	return conditions
}

func (p *parser) condition(n node, nested bool) Condition {
	has := func(name string) bool { return n.Get(name).Type != gjson.Null }
	if has("key") {
		return p.field(n)
	}
	if slices.ContainsFunc(clauses, has) {
		return Condition{Test: p.filter(n, nested)}
	}
	o := p.object(n, append([]string{"key", "is_empty", "is_null", "has_id", "nested"}, clauses...)...)
	if len(o.members) == 0 {
		return Condition{Test: &Filter{}}
	}
	name := p.only(n, o)
	switch n := o.get(name); name {
	case "is_empty":
		return Condition{p.key(p.object(n, "key").get("key")), IsEmpty{}}
	case "is_null":
		return Condition{p.key(p.object(n, "key").get("key")), IsNull{}}
	case "has_id":
		p.check(!nested, n, "cannot stand inside nested")
		return Condition{Test: p.ids(n)}
	case "nested":
		o := p.object(n, "key", "filter")
		key := p.key(o.get("key"))
		if !strings.HasSuffix(key.text, "[]") {
			key.steps = append(key.steps, step{index: every})
		}
		return Condition{key, Nested{p.filter(o.get("filter"), true)}}
	}
	return Condition{}
}
