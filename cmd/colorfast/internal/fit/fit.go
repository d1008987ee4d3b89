// Package fit holds a policy against recorded calls and results, and reports where it does not describe them.
package fit

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/jsonpath"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// maxKept bounds each set that grows with the transcripts.
const maxKept = 100_000

// A Finding is a place where the policy and the transcripts differ.
type Finding struct {
	Tool    string `json:"tool"`
	Key     string `json:"key,omitzero"` // in the tool's policy, such as returns.vouch.id
	Kind    string `json:"kind"`
	Problem string `json:"problem"`
	Note    bool   `json:"note,omitzero"` // it may well be as it should
}

// A Checker gathers what transcripts show.
type Checker struct {
	policy  gate.Policy
	gate    *gate.Gate
	tools   map[string]*usage
	counts  map[Finding]int
	written map[string]string // the agent's own texts, and the tool that each went into
}

// A usage is what the transcripts show of one listed tool.
type usage struct {
	calls, results int
	matched        map[string]bool // the policy's keys
	valid          map[string]bool // those of vouch that held a value of their kind
	paths          map[string]bool // in its results
}

// New returns a Checker that has read nothing.
func New(p gate.Policy) (*Checker, error) {
	g, err := gate.New(p)
	k := &Checker{policy: p, gate: g, tools: map[string]*usage{}, counts: map[Finding]int{}, written: map[string]string{}}
	for name := range p.Tools {
		k.tools[name] = &usage{matched: map[string]bool{}, valid: map[string]bool{}, paths: map[string]bool{}}
	}
	return k, err
}

// Read takes in a transcript.
func (k *Checker) Read(r io.Reader) error {
	for c, err := range transcript.Read(r) {
		if err != nil {
			return err
		}
		var given strings.Builder // all that the model was told, in lower case
		for _, m := range c.Messages {
			if m.Role != transcript.Assistant {
				given.WriteString(strings.ToLower(m.Text) + "\n")
			}
			for _, call := range m.Calls {
				if k.call(call, given.String()); call.Result != nil {
					given.WriteString(strings.ToLower(gate.Prose(call.Result.Text)) + "\n")
				}
			}
		}
	}
	return nil
}

func (k *Checker) count(f Finding) {
	if k.counts[f] > 0 || len(k.counts) < maxKept {
		k.counts[f]++
	}
}

func (k *Checker) call(recorded transcript.Call, given string) {
	c, err := k.gate.Parse(recorded.Tool, recorded.Arguments)
	if !c.Listed {
		k.count(Finding{Tool: c.Tool, Kind: "unlisted-tool", Problem: "is not listed, so each call asks a person"})
	}
	if err != nil {
		return
	}
	own := ownTexts(c, given)
	if u := k.tools[c.Tool]; c.Listed {
		u.calls++
		for _, path := range c.Used {
			u.matched["args."+path] = true
		}
		for _, path := range c.Unlisted {
			unchecked := c.Risk == provenance.Read && (c.Returns.Domain == "" || c.Returns.Closed)
			k.count(Finding{c.Tool, "args." + path, "unlisted-argument", "is not listed, so it is text", unchecked})
		}
		if r := recorded.Result; r != nil && !r.Failed && hasRows(r.Text, c.Returns.Rows) && c.Returns.Domain != "" && !c.Returns.Quiet {
			k.result(c, u, r.Text, own)
		}
	}
	k.keep(c, own)
}

func hasRows(result, rows string) bool {
	list := gjson.Get(result, rows)
	return !gate.Empty(result) && (rows == "" || !list.IsArray() || list.Get("0").Exists())
}

func (k *Checker) result(c *gate.Call, u *usage, text string, own []string) {
	u.results++
	reading, leaves := c.Read(text), jsonpath.Leaves(text)
	for _, key := range reading.Matched {
		u.matched["returns."+key] = true
	}
	for _, s := range reading.Statements {
		u.valid[s.Path] = u.valid[s.Path] || s.Value.Valid()
	}
	for _, leaf := range leaves {
		if len(u.paths) < 1000 {
			u.paths[leaf.Path] = true
		}
	}
	for f := range k.echoes(c, reading, leaves, own) {
		k.count(f)
	}
}

// Findings returns what was found, by tool.
func (k *Checker) Findings() []Finding {
	all := []Finding{}
	for f, n := range k.counts {
		f.Problem += fmt.Sprintf(" (%s)", times(n))
		all = append(all, f)
	}
	for name, u := range k.tools {
		all = append(all, u.unmatched(name, k.policy.Tools[name])...)
	}
	slices.SortFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Problem, b.Problem))
	})
	return all
}

func (u *usage) unmatched(name string, t gate.Tool) (all []Finding) {
	if u.calls == 0 {
		return []Finding{{Tool: name, Kind: "not-called", Problem: "is never called, so nothing of it was checked", Note: true}}
	}
	for path := range t.Args {
		if !u.matched["args."+path] { // an optional argument, or else its true name is reported as unlisted
			all = append(all, Finding{name, "args." + path, "unmatched", "matched nothing in any call", true})
		}
	}
	paths := map[string]string{"rows": t.Returns.Rows, "subject": t.Returns.Subject, "author": t.Returns.Author}
	for path := range t.Returns.Vouch {
		paths["vouch."+path] = path
	}
	for key, path := range paths {
		f := Finding{Tool: name, Key: "returns." + key, Kind: "unmatched"}
		switch {
		case path == "" || key != "rows" && t.Returns.Rows != "" && !u.matched["returns.rows"]:
			continue
		case u.results == 0:
			f.Problem, f.Note = "was not checked: no result with a row was recorded", true
		case !u.matched[f.Key]:
			f.Problem = "matched nothing in any result" + u.hint(path)
		case strings.HasPrefix(key, "vouch.") && !u.valid[path]:
			f.Kind, f.Problem = "wrong-kind", fmt.Sprintf("never held a value of the kind %s", t.Returns.Vouch[path])
		default:
			continue
		}
		all = append(all, f)
	}
	return all
}

// hint names the paths of the results that have a path's last key, or else their first few.
func (u *usage) hint(path string) string {
	if len(u.paths) == 1 && u.paths["."] {
		return "; the results are not JSON with fields"
	}
	last := strings.ToLower(path[strings.LastIndex(path, ".")+1:])
	all := slices.Sorted(maps.Keys(u.paths))
	near := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return !slices.Contains(strings.Split(strings.ToLower(p), "."), last) })
	if len(near) > 0 {
		all = near
	}
	if len(all) == 0 {
		return ""
	}
	return "; they have " + strings.Join(all[:min(len(all), 4)], ", ")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}
