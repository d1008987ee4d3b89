package scenario

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/jsonschema"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/provenance"
)

// Typed gives the office's tools their schemas, and makes them take turns.
func Typed(all []tools.Tool) (typed []tools.Tool) {
	turn := new(sync.Mutex)
	for _, t := range all {
		typed = append(typed, typedTool{t, turn})
	}
	return typed
}

type typedTool struct {
	tools.Tool
	turn *sync.Mutex
}

// Description leaves out the example, which a small model copies.
func (t typedTool) Description() string {
	description, _, _ := strings.Cut(t.Tool.Description(), " Input: ")
	return description
}

func (t typedTool) Schema() json.RawMessage {
	schema, _ := json.Marshal(specs[t.Name()].parameters()) // a definition always marshals
	return schema
}

func (t typedTool) Call(ctx context.Context, input string) (string, error) {
	t.turn.Lock()
	defer t.turn.Unlock()
	return t.Tool.Call(ctx, input)
}

var meanings = map[provenance.Kind]string{
	provenance.Email: "an email address", provenance.URL: "a web address", provenance.Path: "a full path",
	provenance.IBAN: "an IBAN", "id:account": "an account number", "name:party": "a name",
}

func (s spec) parameters() jsonschema.Definition {
	d := jsonschema.Definition{Type: jsonschema.Object, Properties: map[string]jsonschema.Definition{}}
	for name, kind := range s.policy.Args {
		if name == "input" { // the policy's name for input that is not JSON
			continue
		}
		d.Properties[name] = jsonschema.Definition{Type: jsonschema.String, Description: meanings[kind]}
		if kind == provenance.Amount {
			d.Properties[name] = jsonschema.Definition{Type: jsonschema.Number}
		}
		d.Required = append(d.Required, name)
	}
	slices.Sort(d.Required)
	return d
}
