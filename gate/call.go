package gate

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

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
	Tool    string // as the policy spells it, if it lists the tool
	Listed  bool
	Risk    provenance.Risk
	Returns Returns
	Input   string // the bytes that were read, and that the tool must get
	// Args holds the guarded values, and the links and addresses inside free ones.
	Args  []Arg
	Free  []string // the leaves of free arguments
	Cites []string // memory IDs from the host

	rule *rule
}

// An Arg is one value to check.
type Arg struct {
	Name string
	prose.Value
	Link bool // found inside a free argument

	standing  Standing
	contested bool
}

// Parse reads a tool's input. With an error the call must be denied; the Call then has no Args.
// The error holds nothing of the input.
func (g *Gate) Parse(tool, input string) (*Call, error) {
	c := &Call{Tool: tool, rule: unlisted}
	if r := g.tools[foldName(tool)]; r != nil {
		c.Tool, c.Listed, c.rule = r.name, true, r
	}
	c.Risk, c.Returns = c.rule.Risk, c.rule.Returns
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
	} else {
		err = c.add("input", c.rule.kindOf("input"), c.Input, false)
	}
	if err != nil {
		c.Args, c.Free = nil, nil
	}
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

func (c *Call) add(name string, kind provenance.Kind, text string, number bool) error {
	switch {
	case text == "":
	case kind == provenance.Free:
		c.Free = append(c.Free, text)
		for _, link := range prose.Links(text) {
			c.Args = append(c.Args, Arg{Name: name, Value: link, Link: true})
		}
	case number:
		c.Args = append(c.Args, Arg{Name: name, Value: prose.ParseNumber(kind, text)})
	default:
		c.Args = append(c.Args, Arg{Name: name, Value: prose.Parse(kind, text)})
	}
	if len(c.Args) > MaxValues {
		return fmt.Errorf("the input has over %d values to check", MaxValues)
	}
	return nil
}

type reader struct {
	jsontext.Decoder
	buffer bytes.Buffer
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func (c *Call) readObject() error {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.buffer.Reset()
	r.buffer.WriteString(c.Input)
	r.Reset(&r.buffer, jsontext.AllowDuplicateNames(true)) // found below, in any letter case
	c.Args = make([]Arg, 0, 2)
	err := c.read(&r.Decoder, "", "")
	var syntax *jsontext.SyntacticError
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("the input is broken JSON, at byte %d", syntax.ByteOffset)
	case err == nil && r.InputOffset() < int64(len(c.Input)):
		return fmt.Errorf("the input goes on after its JSON object, at byte %d", r.InputOffset())
	}
	return err
}

// read takes one JSON value. The kind is empty for the outermost object.
func (c *Call) read(d *jsontext.Decoder, name string, kind provenance.Kind) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	open := token.Kind()
	switch {
	case open == 'n':
		return nil
	case open != '{' && open != '[':
		return c.add(name, kind, token.String(), open == '0')
	case d.StackDepth() > MaxNesting:
		return fmt.Errorf("the input is nested over %d deep", MaxNesting)
	}
	var keys keySet
	for d.PeekKind() != open+2 { // } follows { by two, as ] does [
		memberName, memberKind := name, kind
		if open == '{' {
			if token, err = d.ReadToken(); err != nil {
				return err
			}
			key := token.String()
			switch {
			case !keys.add(foldName(key)):
				err = errors.New("the input has the same key twice")
			case kind == "":
				memberName, memberKind = key, c.rule.kindOf(key)
			case kind == provenance.Free:
				err = c.add(name, kind, key, false)
			default:
				err = c.add(name, provenance.Text, key, false)
			}
			if err != nil {
				return err
			}
		}
		if err := c.read(d, memberName, memberKind); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// A keySet needs no allocation while it is small.
type keySet struct {
	few  [8]string
	n    int
	more map[string]bool
}

func (s *keySet) add(key string) bool {
	if slices.Contains(s.few[:s.n], key) || s.more[key] {
		return false
	}
	if s.n < len(s.few) {
		s.few[s.n] = key
		s.n++
		return true
	}
	if s.more == nil {
		s.more = map[string]bool{}
	}
	s.more[key] = true
	return true
}
