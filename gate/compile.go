package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A mistake is a part of a policy that is wrong, or that could do nothing.
type mistake struct {
	path []string
	err  error
}

func (m mistake) Error() string {
	return provenance.Visible(strings.Join(m.path, ".")) + ": " + m.err.Error()
}

// A checker gathers the mistakes under one path.
type checker struct {
	path     []string
	mistakes *[]mistake
}

func (c checker) at(path ...string) checker { return checker{slices.Concat(c.path, path), c.mistakes} }

func (c checker) note(err error) {
	if err != nil {
		*c.mistakes = append(*c.mistakes, mistake{c.path, err})
	}
}

func (c checker) refuse(wrong bool, why string) {
	if wrong {
		c.note(errors.New(why))
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func compile(p Policy) (*Gate, []mistake) {
	var mistakes []mistake
	check := checker{mistakes: &mistakes}
	p.Preset = cmp.Or(p.Preset, "default")
	g := &Gate{preset: presets[p.Preset], tools: map[string]*rule{}, follows: map[string]bool{}}
	check.at("preset").refuse(g.preset == nil, fmt.Sprintf("unknown preset %q: use default, ppmf or tma-nm", p.Preset))
	g.compileKnown(p.Known, check.at("known"))
	g.compileMarks(p.Marks, check.at("marks"))
	for _, text := range p.Authors {
		a, err := parseAuthor(text)
		check.at("authors", text).note(err)
		g.authors = append(g.authors, a)
	}

	tools, authored := map[string]Tool{}, false
	for _, name := range sortedKeys(p.Tools) {
		check := check.at("tools", name)
		if other := g.tools[foldName(name)]; other != nil {
			check.note(fmt.Errorf("the same tool as %q: names match in any letter case", other.name))
		}
		check.refuse(strings.Contains(name, "*"), "a * in a tool's name matches nothing: list each tool, and share a rule with a YAML anchor")
		r := compileTool(name, p.Tools[name], check)
		g.tools[foldName(name)], tools[name] = r, r.Tool
		if r.Follow != "" {
			g.follows[r.Follow] = true
		}
		authored = authored || r.Returns.Author != ""
	}
	check.at("authors").refuse(len(p.Authors) > 0 && !authored, "no tool says who wrote its rows: give one a returns.author")
	if g.preset != nil && g.preset.paper {
		g.authors, g.follows = nil, nil
	}

	p.Tools = tools
	canonical, err := json.Marshal(p)
	if len(mistakes) == 0 {
		check.at("policy").note(err)
	}
	g.digest = fmt.Sprintf("%x", sha256.Sum256(canonical))
	return g, mistakes
}

func (g *Gate) compileKnown(known map[provenance.Kind][]string, check checker) {
	g.known = map[provenance.Kind][]prose.Pattern{}
	for _, kind := range sortedKeys(known) {
		check := check.at(string(kind))
		check.refuse(kind == provenance.Cents, "list it under amount, in whole units")
		if err := kind.Check(); err != nil {
			check.note(err)
			continue
		}
		for _, text := range known[kind] {
			pattern, err := prose.ParsePattern(kind, text)
			check.at(text).note(err)
			g.known[kind] = append(g.known[kind], pattern)
		}
	}
	if codes := known[provenance.Currency]; len(codes) == 1 {
		g.currency = codeOf(prose.Parse(provenance.Currency, codes[0]))
	}
}

func (g *Gate) compileMarks(marks map[string]string, check checker) {
	g.marks = map[string]string{}
	for _, mark := range sortedKeys(marks) {
		code := codeOf(prose.Parse(provenance.Currency, marks[mark]))
		check.at(mark).refuse(code == "", "is no ISO 4217 code, such as CAD")
		sums := slices.Concat(prose.Amounts(mark+" 5"), prose.Amounts("5 "+mark))
		i := slices.IndexFunc(sums, func(s prose.Sum) bool { return s.Mark != "" })
		if check.at(mark).refuse(i < 0, "is no currency mark that is read in a request, such as $ or kr"); i >= 0 {
			g.marks[sums[i].Mark] = code
		}
	}
}

func compileTool(name string, t Tool, check checker) *rule {
	t.Args, t.Returns.Vouch = maps.Clone(t.Args), maps.Clone(t.Returns.Vouch)
	t.Domains = cmp.Or(t.Domains, 2)
	r := &rule{Tool: t, name: name, args: &argPath{}}
	check.at("risk").refuse(t.Risk > provenance.Read, fmt.Sprintf("unknown risk %d", t.Risk))
	check.at("domains").refuse(t.Domains < 0, "must be 1 or more")
	check.at("approver").refuse(t.Approver != "" && t.Approver != Other, "use other, or leave it out")

	links := false
	for _, path := range sortedKeys(t.Args) {
		kind, check := t.Args[path], check.at("args", path)
		check.note(r.args.add(path, kind))
		check.refuse(kind == provenance.URL && t.Risk == provenance.Read, "a tool that fetches a link tells that host what is in the link: make it nav")
		r.amounts = r.amounts || kind == provenance.Amount || kind == provenance.Cents
		r.currencies = r.currencies || kind == provenance.Currency
		links = links || kind == provenance.URL
	}

	follow := check.at("follow")
	follow.refuse(t.Follow != "" && t.Follow != Site && t.Follow != Seen, "use site or seen")
	follow.refuse(t.Follow != "" && !links, "needs an argument of kind url")
	follow.refuse(t.Follow == Seen && t.Risk != provenance.Nav, "seen is only for the risk nav")
	follow.refuse(t.Follow == Site && !takesLeads(t.Risk), "site is only for the risks local, nav and effect")

	allowance := check.at("allowance")
	allowance.refuse(t.Allowance < 0 || math.IsNaN(t.Allowance) || math.IsInf(t.Allowance, 0), "must be a number above zero")
	allowance.refuse(t.Allowance > 0 && (t.Risk != provenance.Purchase || !r.amounts), "is only for a purchase with an amount")

	r.compileReturns(check.at("returns"))
	return r
}

func (r *rule) compileReturns(check checker) {
	returns := &r.Returns
	r.vouched = sortedKeys(returns.Vouch)
	for _, field := range r.vouched {
		kind, check := returns.Vouch[field], check.at("vouch", field)
		check.note(kind.Check())
		check.refuse(kind == provenance.Free, "a fact cannot be free: give the field a guarded kind, or leave it out")
		if field != "." {
			check.note(checkPath(field))
		}
	}
	for _, key := range [][2]string{{"rows", returns.Rows}, {"subject", returns.Subject}, {"author", returns.Author}} {
		if key[1] != "" {
			check.at(key[0]).note(checkPath(key[1]))
		}
	}
	fields := len(returns.Vouch) > 0 || returns.Author != ""
	trusts := fields || returns.All
	check.refuse(trusts && returns.Domain == "", "needs a domain: who answers for this result?")
	check.at("quiet").refuse(trusts && returns.Quiet, "a quiet result is not read, so leave out quiet, or all, vouch and author")
	check.at("subject").refuse(returns.Subject != "" && len(returns.Vouch) == 0, "does nothing without vouch")
	check.at("rows").refuse(returns.Rows != "" && !fields, "does nothing without vouch or author")
	check.at("closed").refuse(returns.Closed && !trusts, "does nothing without all, vouch or author")
	check.at("author").refuse(returns.Author != "" && returns.All, "all says that the domain wrote every row, and author that others did: leave out all")
}
