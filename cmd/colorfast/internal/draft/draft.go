// Package draft writes a cautious starting policy from tool definitions and recorded calls.
// It allows no call, trusts no result, vouches for no value and leaves no argument free.
package draft

import (
	"encoding/json/jsontext"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
)

// Names past these limits are left out, which gives them the strictest rule.
const (
	maxName    = 80
	maxTools   = 500
	maxFields  = 200
	maxDepth   = 6
	maxChoices = 40
)

// A Draft gathers what is known of each tool.
type Draft struct {
	reader *gate.Gate       // strips and checks input as a live gate does
	tools  map[string]*tool // by folded name
}

type tool struct {
	name, description string
	hints             []string // what its server says of it
	defined           bool
	calls             int
	args, result      *field
}

// New returns an empty draft.
func New() (*Draft, error) {
	reader, err := gate.New(gate.Policy{})
	return &Draft{reader: reader, tools: map[string]*tool{}}, err
}

// Read takes in a file of tool definitions, of conversations, or of both.
func (d *Draft) Read(r io.Reader) error {
	for record, err := range transcript.Records(r) {
		if err != nil {
			return err
		}
		defs := definitions(record.JSON)
		for _, def := range defs {
			if t := d.tool(def.Get("name").Str); t != nil {
				t.define(def)
			}
		}
		// A saved MCP session has other requests and replies too.
		if record.JSON.Get("jsonrpc").Exists() || len(defs) > 0 && (record.JSON.IsArray() || !transcript.IsConversation(record.JSON)) {
			continue
		}
		c, err := record.Conversation()
		if err != nil {
			return err
		}
		for _, m := range c.Messages {
			for _, call := range m.Calls {
				d.add(call)
			}
		}
	}
	return nil
}

func (d *Draft) tool(name string) *tool {
	if strings.Contains(name, "*") { // a policy cannot name it
		return nil
	}
	return named(d.tools, name, maxTools, func() *tool { return &tool{name: name, args: newTree(), result: newTree()} })
}

func (d *Draft) add(call transcript.Call) {
	t := d.tool(call.Tool)
	if t == nil {
		return
	}
	t.calls++
	switch parsed, err := d.reader.Parse(call.Tool, call.Arguments); {
	case err != nil || parsed.Input == "": // a broken call teaches nothing
	case strings.HasPrefix(parsed.Input, "{"):
		t.args.see(gjson.Parse(parsed.Input), 0)
	default:
		t.args.child("input").see(gjson.Result{Type: gjson.String, Str: parsed.Input}, 0)
	}
	if r := call.Result; r != nil && !r.Failed && jsontext.Value(r.Text).IsValid() {
		t.result.see(gjson.Parse(r.Text), 0)
	}
}

// named finds or adds an entry by its name in any letter case. Past a limit it returns nil.
func named[T any](in map[string]*T, name string, limit int, create func() *T) *T {
	key := strings.ToLower(strings.ToUpper(name))
	if in[key] == nil && len(in) < limit && len(name) <= maxName && name != "" && name == strings.TrimSpace(name) {
		in[key] = create()
	}
	return in[key]
}
