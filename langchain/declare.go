package langchain

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
)

// A declared tool is one as a model's API is told of it.
type declared struct {
	tools.Tool
	definition llms.FunctionDefinition
	plain      bool                 // it takes one string
	schema     *jsonschema.Resolved // nil if it cannot be checked here
}

const plainSchema = `{"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}`

// The APIs take names of at most 64 of the other characters.
var notInNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func wireName(name string) string {
	name = notInNames.ReplaceAllString(name, "_")
	return name[:min(len(name), 64)]
}

func declare(tool tools.Tool) (declared, error) {
	d, raw := declared{Tool: unguarded(tool), plain: true}, json.RawMessage(plainSchema)
	if t, ok := d.Tool.(SchemaTool); ok {
		d.plain, raw = false, t.Schema()
		var schema jsonschema.Schema
		if json.Unmarshal(raw, &schema) == nil {
			schema.Schema = ""                // the drafts agree on what tools use
			d.schema, _ = schema.Resolve(nil) // otherwise the tool checks its own input
		}
	}
	var parameters map[string]any // the one form that every client takes
	if err := json.Unmarshal(raw, &parameters); err != nil || parameters == nil {
		return d, fmt.Errorf("%w: the schema of the tool %s is not a JSON object", api.ErrInvalid, d.Name())
	}
	delete(parameters, "$schema")
	if parameters["properties"] == nil {
		parameters["properties"] = map[string]any{}
	}
	dropNull(parameters)
	d.definition = llms.FunctionDefinition{Name: wireName(d.Name()), Description: d.Description(), Parameters: parameters}
	return d, nil
}

// dropNull turns the type ["null", T] into T, since Google's client refuses a list.
func dropNull(value any) {
	schema, _ := value.(map[string]any)
	if types, ok := schema["type"].([]any); ok && len(types) == 2 && slices.Contains(types, "null") {
		schema["type"] = types[1-slices.Index(types, "null")]
	}
	for _, inner := range schema {
		dropNull(inner)
	}
}

// input returns the tool's input for a model's arguments. Those that the tool would
// refuse are refused here, before they use up an order or a person's time.
func (d declared) input(arguments string) (string, error) {
	if d.plain {
		var object map[string]json.RawMessage
		if json.Unmarshal([]byte(arguments), &object) != nil || len(object) != 1 || object["input"] == nil {
			return arguments, nil //nolint:nilerr // The model went by the description, and not the schema.
		}
		text := string(object["input"])
		_ = json.Unmarshal(object["input"], &text) // what is no string stays JSON
		return text, nil
	}
	var object map[string]any
	if json.Unmarshal([]byte(arguments), &object) != nil || object == nil {
		return "", errors.New("they are not a JSON object")
	}
	if d.schema == nil {
		return arguments, nil
	}
	return arguments, d.schema.Validate(object)
}
