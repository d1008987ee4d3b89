package langchain

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/colorfast/colorfast/adapter/api"
)

// Func makes a tool of a Go function. In is a struct, whose fields give the schema: the tag
// `json` names one, `omitempty` makes it optional, and `jsonschema` describes it.
// A result that is not a string goes to the model as JSON.
func Func[In, Out any](name, description string, f func(context.Context, In) (Out, error)) SchemaTool {
	t := function{name: name, description: description}
	schema, err := jsonschema.For[In](nil)
	if err == nil && schema.Properties == nil && schema.Type != "object" {
		err = fmt.Errorf("it takes a %T, and must take a struct", *new(In))
	}
	if err == nil {
		t.schema, err = json.Marshal(schema)
	}
	if err != nil {
		t.broken = fmt.Errorf("%w: the tool %s: %w", api.ErrInvalid, name, err)
	}
	t.call = func(ctx context.Context, input string) (string, error) {
		var in In
		decoder := json.NewDecoder(strings.NewReader(input))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return "", fmt.Errorf("the input of %s does not fit its schema: %w", name, err)
		}
		out, err := f(ctx, in)
		if err != nil {
			return "", err
		}
		if text, ok := any(out).(string); ok {
			return text, nil
		}
		return marshal(out)
	}
	return t
}

// marshal writes JSON for a model to read, so it leaves HTML's characters as they are.
func marshal(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

type function struct {
	name, description string
	schema            json.RawMessage
	call              func(context.Context, string) (string, error)
	broken            error // an agent's constructor returns it
}

func (t function) Name() string            { return t.name }
func (t function) Description() string     { return t.description }
func (t function) Schema() json.RawMessage { return t.schema }

func (t function) Call(ctx context.Context, input string) (string, error) {
	if t.broken != nil {
		return "", t.broken
	}
	return t.call(ctx, input)
}
