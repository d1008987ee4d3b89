package draft

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/jsonpath"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A field is what is known of a place in a tool's input or result. Lists are passed through, as in a policy's paths.
type field struct {
	name     string
	path     []string
	budget   *int              // how many more fields its tree may have
	children map[string]*field // by folded name
	list     bool

	kinds   []provenance.Kind // that all of its values parse as; nil before the first
	prose   bool              // some value is several words
	codes   bool              // every value is like ACME-AP-7
	format  string            // from a schema
	choices []string          // from a schema, or booleans
	open    bool              // the schema also allows other values than the choices
}

func newTree() *field { return &field{budget: new(maxFields)} }

// child finds or adds a member. It returns nil for one that is past a limit, or that a path cannot name.
func (f *field) child(name string) *field {
	if f.children == nil {
		f.children = map[string]*field{}
	}
	if len(f.path) >= maxDepth || name != "*" && strings.ContainsAny(name, ".*") {
		return nil
	}
	return named(f.children, name, len(f.children)+*f.budget, func() *field {
		*f.budget--
		return &field{name: name, path: append(slices.Clone(f.path), name), budget: f.budget}
	})
}

// leaves yields the fields that hold values, in the order of their paths.
func (f *field) leaves() iter.Seq[*field] {
	return func(yield func(*field) bool) {
		if len(f.children) == 0 && len(f.path) > 0 {
			yield(f)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(f.children)) {
			for leaf := range f.children[key].leaves() {
				if !yield(leaf) {
					return
				}
			}
		}
	}
}

// see takes in a recorded value.
func (f *field) see(v gjson.Result, nesting int) {
	switch {
	case f == nil || nesting > 2*maxDepth || v.Type == gjson.Null:
	case v.IsArray():
		f.list = true
		for _, element := range v.Array() {
			f.see(element, nesting+1)
		}
	case v.IsObject():
		for key, member := range v.ForEach {
			f.child(jsonpath.Key(key.Str)).see(member, nesting+1)
		}
	case v.IsBool():
		f.choose("true", "false")
	default:
		f.seeText(v.String())
	}
}

var code = regexp.MustCompile(`^[A-Za-z][\w-]*\d[\w-]*$`)

func (f *field) seeText(value string) {
	if value == "" {
		return
	}
	if f.kinds == nil {
		f.kinds, f.codes = []provenance.Kind{provenance.Email, provenance.IBAN, provenance.URL, provenance.Amount, provenance.Phone}, true
	}
	f.prose = f.prose || strings.Count(value, " ") >= 3
	f.codes = f.codes && code.MatchString(value)
	f.kinds = slices.DeleteFunc(f.kinds, func(kind provenance.Kind) bool {
		return !f.suggests(kind, value) || !prose.Parse(kind, value).Valid()
	})
}

func (f *field) choose(values ...string) {
	for _, value := range values {
		switch {
		case len(f.choices) == maxChoices || len(value) > maxName:
			f.open = true
		case value != "" && !slices.Contains(f.choices, value):
			f.choices = append(f.choices, value)
		}
	}
}
