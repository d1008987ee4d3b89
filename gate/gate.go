package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Gate is a checked policy. It never changes, and is safe for concurrent use.
type Gate struct {
	preset *preset
	known  map[provenance.Kind][]prose.Pattern
	tools  map[string]*rule // by folded name
	digest string
}

// A rule is one tool's policy.
type rule struct {
	Tool
	name    string
	folded  map[string]provenance.Kind // the guarded arguments, by folded name
	vouched []string                   // the trusted fields of a row, in order
}

var unlisted = &rule{Tool: Tool{Risk: provenance.Credential, Domains: 2}}

// New checks a policy and makes a gate of it.
func New(p Policy) (*Gate, error) {
	g, mistakes := compile(p)
	var errs []error
	for _, m := range mistakes {
		errs = append(errs, m)
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return g, nil
}

// Check returns every mistake in the policy.
func (p Policy) Check() error {
	_, err := New(p)
	return err
}

// Digest identifies the policy, whichever form it was written in.
func (g *Gate) Digest() string { return g.digest }

type mistake struct {
	path []string
	err  error
}

func (m mistake) Error() string {
	return provenance.Visible(strings.Join(m.path, ".")) + ": " + m.err.Error()
}

func compile(p Policy) (*Gate, []mistake) {
	var mistakes []mistake
	note := func(err error, path ...string) {
		if err != nil {
			mistakes = append(mistakes, mistake{path, err})
		}
	}
	p.Preset = cmp.Or(p.Preset, "default")
	g := &Gate{preset: presets[p.Preset], known: map[provenance.Kind][]prose.Pattern{}, tools: map[string]*rule{}}
	if g.preset == nil {
		note(fmt.Errorf("unknown preset %q: use default, ppmf or tma-nm", p.Preset), "preset")
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Known)) {
		if err := kind.Check(); err != nil {
			note(err, "known", string(kind))
			continue
		}
		for _, text := range p.Known[kind] {
			pattern, err := prose.ParsePattern(kind, text)
			note(err, "known", string(kind), text)
			g.known[kind] = append(g.known[kind], pattern)
		}
	}
	tools := map[string]Tool{}
	for _, name := range slices.Sorted(maps.Keys(p.Tools)) {
		if other := g.tools[foldName(name)]; other != nil {
			note(fmt.Errorf("the same tool as %q: names match in any letter case", other.name), "tools", name)
		}
		r := compileTool(name, p.Tools[name], func(err error, path ...string) {
			note(err, append([]string{"tools", name}, path...)...)
		})
		g.tools[foldName(name)], tools[name] = r, r.Tool
	}
	p.Tools = tools
	canonical, err := json.Marshal(p)
	note(err, "policy")
	g.digest = fmt.Sprintf("%x", sha256.Sum256(canonical))
	return g, mistakes
}

func compileTool(name string, t Tool, note func(err error, path ...string)) *rule {
	t.Args, t.Returns.Vouch = maps.Clone(t.Args), maps.Clone(t.Returns.Vouch)
	t.Domains = cmp.Or(t.Domains, 2)
	r := &rule{Tool: t, name: name, folded: map[string]provenance.Kind{}}
	if t.Risk > provenance.Read {
		note(fmt.Errorf("unknown risk %d", t.Risk), "risk")
	}
	if t.Domains < 0 {
		note(errors.New("must be 1 or more"), "domains")
	}
	for _, arg := range slices.Sorted(maps.Keys(t.Args)) {
		note(t.Args[arg].Check(), "args", arg)
		if t.Args[arg] != provenance.Free {
			r.folded[foldName(arg)] = t.Args[arg]
		}
	}
	for _, field := range slices.Sorted(maps.Keys(t.Returns.Vouch)) {
		if field != "." {
			r.vouched = append(r.vouched, field)
		}
		note(t.Returns.Vouch[field].Check(), "returns", "vouch", field)
		if t.Returns.Vouch[field] == provenance.Free {
			note(errors.New("a fact cannot be free: give the field a guarded kind, or leave it out"), "returns", "vouch", field)
		}
	}
	if t.Returns.Domain == "" && (t.Returns.All || len(t.Returns.Vouch) > 0) {
		note(errors.New("needs a domain: who answers for this result?"), "returns")
	}
	return r
}

// kindOf matches a guarded argument in any letter case, as a Go tool's decoder
// would. Only the exact name is free.
func (r *rule) kindOf(arg string) provenance.Kind {
	if kind, ok := r.Args[arg]; ok {
		return kind
	}
	return cmp.Or(r.folded[foldName(arg)], provenance.Text)
}

// foldName is equal for names that any common decoder takes for the same.
func foldName(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
}

func (g *Gate) knows(v *prose.Value) bool {
	for _, p := range g.known[v.Kind] {
		if p.Matches(*v) {
			return true
		}
	}
	return false
}
