package fit

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/jsonpath"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// telling reports whether a text is unlikely to come back by chance, as a number or a date would.
func telling(text string) bool { return len(text) >= 4 && strings.ContainsFunc(text, unicode.IsLetter) }

// identifiers returns a text's words that are like addresses or codes, in lower case.
func identifiers(text string) (found []string) {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if word = strings.Trim(word, `.,;:!?()<>"'`); telling(word) && strings.ContainsAny(word, "0123456789@/") {
			found = append(found, word)
		}
	}
	return found
}

// ownTexts returns, in lower case, a call's free texts and those values that the model was not given.
func ownTexts(c *gate.Call, given string) (own []string) {
	var values []string
	for _, text := range c.Free {
		own, values = append(own, strings.ToLower(strings.TrimSpace(text))), append(values, identifiers(text)...)
	}
	for _, a := range c.Args {
		values = append(append(values, strings.ToLower(a.Raw)), identifiers(a.Raw)...)
	}
	for _, value := range values {
		if !strings.Contains(given, value) {
			own = append(own, value)
		}
	}
	return own
}

// keep notes what a call may have stored.
func (k *Checker) keep(c *gate.Call, own []string) {
	for _, text := range own {
		if c.Risk != provenance.Read && c.Risk != provenance.Nav && telling(text) && len(k.written) < maxKept {
			k.written[text] = c.Tool
		}
	}
}

// echoes yields, once each, the trusted fields of a result in which the agent's text came back.
func (k *Checker) echoes(c *gate.Call, r gate.Reading, leaves []jsonpath.Leaf, own []string) func(func(Finding) bool) {
	found := map[Finding]bool{}
	stored := func(key, where, text string) {
		for _, part := range append(identifiers(text), strings.ToLower(strings.TrimSpace(text))) {
			if tool := k.written[part]; tool != "" {
				found[Finding{c.Tool, key, "agent-text", "is trusted, but " + where + "held text that the agent wrote with " + tool, false}] = true
			}
		}
	}
	for _, s := range r.Statements {
		key := "returns.vouch." + s.Path
		stored(key, "", s.Value.Raw)
		stored("returns.subject", "", s.Subject)
		switch {
		case !s.Echoed:
		case slices.Contains(own, strings.ToLower(s.Value.Raw)):
			found[Finding{c.Tool, key, "agent-text", "is trusted, but held text that the agent chose for the same call", false}] = true
		default:
			found[Finding{c.Tool, key, "echo", "repeats an argument of its call, and is then no fact", true}] = true
		}
	}
	for _, leaf := range leaves {
		if c.Returns.All {
			stored("returns.all", "the field "+leaf.Path+" ", leaf.Text)
		}
	}
	return maps.Keys(found)
}
