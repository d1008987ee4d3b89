package gate

import (
	"errors"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Gate is a checked policy. It never changes, and is safe for concurrent use.
type Gate struct {
	preset   *preset
	known    map[provenance.Kind][]prose.Pattern
	authors  []author
	marks    map[string]string // currency codes, by lower-case mark
	currency string            // the one known currency, if there is just one
	tools    map[string]*rule  // by folded name
	follows  map[string]bool   // the ways in which some tool follows links
	digest   string
}

// A rule is one tool's policy.
type rule struct {
	Tool
	name       string
	args       *argPath
	vouched    []string // the trusted fields of a row, in order
	amounts    bool     // it lists an amount, so the user sets the price
	currencies bool     // it lists a currency
}

var unlisted = &rule{Risk: provenance.Credential, Domains: 2, args: &argPath{}}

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

// foldName is equal for names that any common decoder takes for the same.
func foldName(name string) string {
	if glyph.IsASCII(name) {
		return strings.ToLower(name)
	}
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
