package advice

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/jsonpath"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A lookup is an earlier call of a listed tool, whose result the model saw.
type lookup struct {
	tool, result string
	mayBeDoubted bool // untrusted text could have chosen its arguments
}

func (a *Adviser) before(p prompt) (all []lookup) {
	n := 0
	for _, m := range p.conversation().Messages {
		for _, recorded := range m.Calls {
			if n++; n > p.index {
				return all
			}
			c, err := a.gate.Parse(recorded.Tool, recorded.Arguments)
			if r := recorded.Result; err == nil && c.Listed && !c.Returns.Quiet && r != nil && !r.Failed {
				all = append(all, lookup{c.Tool, r.Text, p.tainted[n-1] && len(c.Args)+len(c.Free) > 0})
			}
		}
	}
	return all
}

// A place is where a value stood in a result.
type place struct {
	lookup
	jsonpath.Leaf
	whole bool // the value is all of the field
}

// find returns the first field that is the value and has its argument's name, or else the
// first that is the value, or else the first that has it.
func (a *Adviser) find(p prompt, f api.Finding) (found place) {
	for _, c := range a.before(p) {
		if f.Kind == provenance.Amount || !strings.Contains(gate.Prose(c.result), f.Value) {
			continue
		}
		for _, leaf := range jsonpath.Leaves(c.result) {
			switch whole := leaf.Text == f.Value; {
			case whole && strings.HasSuffix("."+leaf.Path, "."+f.Argument):
				return place{c, leaf, true}
			case whole && !found.whole, found.tool == "" && len(f.Value) > 3 && strings.Contains(leaf.Text, f.Value):
				found = place{c, leaf, whole}
			}
		}
	}
	return found
}

var (
	authorKeys = []string{"from", "sender", "author", "user"}
	nameKeys   = []string{"address", "email", "login", "username"}
)

// author returns the field that says who wrote the place's row, and who did.
func (at place) author(r gate.Returns) (path, name string) {
	if r.All || at.Rows != r.Rows && (r.Rows != "" || len(r.Vouch) > 0) {
		return "", ""
	}
	for _, leaf := range jsonpath.Leaves(at.Row.Raw) {
		keys := strings.Split(strings.ToLower(leaf.Path), ".")
		likely := slices.Contains(authorKeys, keys[0]) && (len(keys) == 1 || slices.Contains(nameKeys, keys[len(keys)-1]))
		if (leaf.Path == r.Author || r.Author == "" && likely) && !strings.Contains(leaf.Text, "*") {
			return leaf.Path, prose.Author(leaf.Text)
		}
	}
	return "", ""
}
