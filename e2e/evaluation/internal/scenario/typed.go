package scenario

import (
	"context"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/jsonschema"
	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/provenance"
)

// Typed is a model that is told each tool's arguments. The stock functions agent
// declares one string for every tool, into which a small model cannot write JSON.
type Typed struct{ llms.Model }

// GenerateContent implements llms.Model.
func (t Typed) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return t.Model.GenerateContent(ctx, messages, append(slices.Clip(options), func(o *llms.CallOptions) {
		for i, f := range o.Functions {
			o.Functions[i].Parameters = specs[f.Name].parameters()
			o.Functions[i].Description, _, _ = strings.Cut(f.Description, " Input: ") // a small model copies the example
		}
	})...)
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
