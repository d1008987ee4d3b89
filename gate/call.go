package gate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Limits on a tool's input. Past one, the call is denied.
const (
	MaxInput   = 1 << 20 // bytes
	MaxNesting = 32      // depth of lists and objects
	MaxValues  = 10_000  // guarded values, links and addresses
)

// A Call is a tool call, read by the policy.
type Call struct {
	Tool         string // as the policy spells it, if it lists the tool
	Listed       bool
	Risk         provenance.Risk
	Returns      Returns
	KeptForOther bool   // the user may not confirm it in the chat
	Input        string // the bytes that were read, and that the tool must get
	// Args holds the guarded values, and the links and addresses inside free ones.
	Args  []Arg
	Free  []string // the leaves of free arguments
	Cites []string // memory IDs from the host
	// Used and Unlisted are the paths in the input that the policy lists, and those that it does not.
	Used, Unlisted []string

	gate   *Gate
	rule   *rule
	others []string // what else the model wrote: choices, and keys that are no values
}

// An Arg is one value to check.
type Arg struct {
	Name string // its path
	prose.Value
	Link bool // found inside a free argument

	minor prose.Value // for an amount in cents, the number as it was given
}

// Parse reads a tool's input. With an error the call must be denied; the Call then has no Args.
// The error holds nothing of the input.
func (g *Gate) Parse(tool, input string) (*Call, error) {
	c := &Call{Tool: tool, gate: g, rule: unlisted}
	if r := g.tools[foldName(tool)]; r != nil {
		c.Tool, c.Listed, c.rule = r.name, true, r
	}
	c.Risk, c.Returns, c.KeptForOther = c.rule.Risk, c.rule.Returns, c.rule.Approver == Other
	if len(input) > MaxInput {
		return c, fmt.Errorf("the input has %d bytes; the limit is %d", len(input), MaxInput)
	}
	if !utf8.ValidString(input) {
		return c, errors.New("the input is not valid UTF-8")
	}
	c.Input = strip(input)
	var err error
	if strings.HasPrefix(c.Input, "{") {
		err = c.readObject()
	} else if c.Input != "" {
		at, _ := c.enter(place{path: c.rule.args}, "input")
		err = c.add(at, c.Input, false)
	}
	if err != nil {
		c.Args, c.Free, c.others = nil, nil, nil
	}
	c.convertCents()
	return c, err
}

var fenceLanguage = regexp.MustCompile(`^(?:[A-Za-z]*\r?\n|json\b)`)

// strip removes white space, and one pair of quotes or one code fence.
func strip(input string) string {
	s := strings.TrimSpace(input)
	switch n := len(s); {
	case n >= 6 && strings.HasPrefix(s, "```") && strings.HasSuffix(s, "```"):
		s = s[3 : n-3]
		if body := s[len(fenceLanguage.FindString(s)):]; strings.TrimSpace(body) != "" {
			s = body
		}
	case n >= 2 && s[0] == s[n-1] && strings.IndexByte("\"'`", s[0]) >= 0:
		s = s[1 : n-1]
	}
	return strings.TrimSpace(s)
}

// add takes one leaf of the input.
func (c *Call) add(at place, text string, number bool) error {
	kind := cmp.Or(at.kind, provenance.Text)
	switch {
	case text == "":
	case kind == provenance.Free:
		c.addFree(at.name, text)
	case slices.Contains(at.choices, text):
		c.others = append(c.others, text)
	case at.choices != nil:
		c.Args = append(c.Args, Arg{Name: at.name, Kind: kind, Raw: text})
	case number:
		c.Args = append(c.Args, Arg{Name: at.name, Value: prose.ParseNumber(kind, text)})
	default:
		c.addText(at.name, prose.ParseArgument(kind, text))
	}
	if len(c.Args) > MaxValues {
		return fmt.Errorf("the input has over %d values to check", MaxValues)
	}
	return nil
}

func (c *Call) addFree(name, text string) {
	c.Free = append(c.Free, text)
	for _, link := range prose.Links(text) {
		c.Args = append(c.Args, Arg{Name: name, Value: link, Link: true})
	}
}

// addText takes a value, or each address of a list with its display name.
func (c *Call) addText(name string, v prose.Value) {
	if v.Kind == provenance.Email && !v.Valid() {
		if addresses, names, ok := prose.Addresses(v.Raw); ok && len(addresses) > 0 {
			for _, address := range addresses {
				c.Args = append(c.Args, Arg{Name: name, Value: address})
			}
			for _, display := range names {
				c.addFree(name, display)
			}
			return
		}
	}
	c.Args = append(c.Args, Arg{Name: name, Value: v})
}

// Page returns the link that the call goes to. It is not valid unless there is exactly one.
func (c *Call) Page() (page prose.Value) {
	for _, a := range c.Args {
		if a.Kind != provenance.URL || a.Link {
			continue
		}
		if page.Raw != "" {
			return prose.Value{}
		}
		page = a.Value
	}
	return page
}
