package gate

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/provenance"
)

func checkPath(path string) error {
	for key := range strings.SplitSeq(path, ".") {
		switch {
		case key == "":
			return errors.New("a path is keys with one dot between them, such as data.items")
		case strings.ContainsAny(key, "[]") && strings.Contains(path, "."):
			return errors.New("lists are passed through, so leave out the brackets, as in items.id")
		case key != "*" && strings.Contains(key, "*"):
			return errors.New("a * stands for a whole key, as in offers.*.id")
		}
	}
	return nil
}

// An argPath is a key of a tool's input that the policy lists, or that leads to one.
type argPath struct {
	path    string
	kind    provenance.Kind // empty if only keys under it are listed
	choices []string
	keys    map[string]*argPath // as the policy spells them
	folded  map[string]*argPath
}

func (p *argPath) add(path string, kind provenance.Kind) error {
	if err := checkPath(path); err != nil {
		return err
	}
	for key := range strings.SplitSeq(path, ".") {
		if p.keys == nil {
			p.keys, p.folded = map[string]*argPath{}, map[string]*argPath{}
		}
		if p.keys[key] == nil {
			p.keys[key] = &argPath{path: joinPath(p.path, key)}
		}
		if every := p.keys["*"]; every != nil && len(p.keys) > 1 && every.keys != nil {
			return errors.New("a path through * overlaps this one: name each key, or use * for all")
		}
		if other := p.folded[foldName(key)]; other == nil || other.kind == provenance.Free {
			p.folded[foldName(key)] = p.keys[key]
		}
		p = p.keys[key]
	}
	p.kind = kind
	choices, ok := choicesOf(kind)
	if p.choices = choices; !ok {
		return kind.Check()
	}
	if len(choices) == 0 || slices.Contains(choices, "") {
		return errors.New("a list of choices needs one value or more, none of them empty")
	}
	return nil
}

func joinPath(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// under returns the path that a key leads to, or nil. It matches in any letter case, as a Go
// tool's decoder would, and reports whether the spelling was the policy's own.
func (p *argPath) under(key string) (next *argPath, exact bool) {
	if p == nil || p.keys == nil {
		return nil, false
	}
	if next = p.keys[key]; next != nil {
		return next, true
	}
	next, exact = p, true
	for part := range strings.SplitSeq(key, ".") { // a key may itself have dots
		if child := next.keys[part]; child != nil {
			next = child
		} else if next, exact = next.folded[foldName(part)], false; next == nil {
			return p.keys["*"], true
		}
	}
	return next, exact
}

// walk calls found with each value at a path of a result, passing through lists. A null or an empty
// value on the way is reported as null, since the field has then come back empty.
func walk(v gjson.Result, path string, depth int, found func(gjson.Result)) {
	switch {
	case depth > MaxNesting:
	case v.IsArray():
		empty := true
		v.ForEach(func(_, item gjson.Result) bool {
			empty = false
			walk(item, path, depth+1, found)
			return true
		})
		if empty {
			found(gjson.Result{})
		}
	case path == "":
		found(v)
	case v.IsObject():
		empty := true
		v.ForEach(func(key, field gjson.Result) bool {
			empty = false
			if rest, ok := cutKey(path, key.Str); ok {
				walk(field, rest, depth+1, found)
			}
			return true
		})
		if empty && depth > 0 {
			found(gjson.Result{})
		}
	case v.Type == gjson.Null, v.Raw == `""`:
		found(gjson.Result{})
	}
}

// cutKey returns the rest of a path that starts with a key or a *.
func cutKey(path, key string) (rest string, ok bool) {
	if path[0] == '*' {
		key = "*"
	}
	if rest, ok = strings.CutPrefix(path, key); !ok || rest == "" {
		return rest, ok
	}
	return strings.CutPrefix(rest, ".")
}
