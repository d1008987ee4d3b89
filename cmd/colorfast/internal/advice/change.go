package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/draft"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// A Change adds to a policy.
type Change struct {
	Text   string // a key and what to add under it, as YAML
	Trusts string
	apply  func(*gate.Policy) // it replaces what it changes, so that a copy of a policy can be edited
}

func toolChange(tool, key, value, trusts string, edit func(*gate.Tool)) Change {
	return Change{fmt.Sprintf("tools.%s.%s: %s", tool, key, value), trusts, func(p *gate.Policy) {
		t := p.Tools[tool]
		edit(&t)
		p.Tools = with(p.Tools, tool, t)
	}}
}

func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	changed := map[K]V{}
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

func setKind(tool, path string, kind provenance.Kind, trusts string) Change {
	written := string(kind)
	if !strings.HasPrefix(written, "[") {
		written = draft.Scalar(written)
	}
	return toolChange(tool, "args", fmt.Sprintf("{%s: %s}", draft.Scalar(path), written), trusts, func(t *gate.Tool) { t.Args = with(t.Args, path, kind) })
}

// setReturns adds keys to a tool's returns, and a domain if it has none.
func (a *Adviser) setReturns(tool, keys, trusts string, edit func(*gate.Returns)) Change {
	if a.policy.Tools[tool].Returns.Domain == "" {
		keys = "domain: " + draft.Scalar(tool) + ", " + keys
	}
	return toolChange(tool, "returns", "{"+keys+"}", trusts, func(t *gate.Tool) {
		t.Returns.Domain = cmp.Or(t.Returns.Domain, tool)
		edit(&t.Returns)
	})
}

func (a *Adviser) closed(tool string) Change {
	return toolChange(tool, "returns", "{closed: true}", "that "+tool+", whatever it is asked, returns only rows that its service already holds for this user",
		func(t *gate.Tool) { t.Returns.Closed = true })
}

func addAuthor(name string) Change {
	return Change{fmt.Sprintf("authors: [%s]", draft.Scalar(name)), "this author to name recipients, links and IDs, below the risk purchase",
		func(p *gate.Policy) { p.Authors = append(slices.Clone(p.Authors), name) }}
}
