package langchain

import (
	"maps"
	"strings"
	"text/template"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/prompts"
)

// A parsedPrompt is a prompt whose template was parsed once. langchaingo parses it at every step,
// with some two hundred functions that the stock agents never call.
type parsedPrompt struct {
	prompts.PromptTemplate
	parsed *template.Template
}

// parsedOnce returns any prompt as it is, unless it is a Go template with no such function and only fixed partial values.
func parsedOnce(prompt prompts.FormatPrompter) prompts.FormatPrompter {
	p, ok := prompt.(prompts.PromptTemplate)
	// Of Go's own functions, langchaingo replaces slice.
	if !ok || p.TemplateFormat != prompts.TemplateFormatGoTemplate || strings.Contains(p.Template, "slice") {
		return prompt
	}
	for _, value := range p.PartialVariables {
		if _, fixed := value.(string); !fixed {
			return prompt
		}
	}
	parsed, err := template.New("template").Option("missingkey=error").Parse(p.Template)
	if err != nil {
		return prompt
	}
	return parsedPrompt{p, parsed}
}

func (p parsedPrompt) FormatPrompt(values map[string]any) (llms.PromptValue, error) {
	all := make(map[string]any, len(p.PartialVariables)+len(values))
	maps.Copy(all, p.PartialVariables)
	maps.Copy(all, values)
	var out strings.Builder
	if err := p.parsed.Execute(&out, all); err != nil {
		return nil, err
	}
	return prompts.StringPromptValue(out.String()), nil
}
