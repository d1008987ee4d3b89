package langchain

import (
	"testing"

	"github.com/tmc/langchaingo/prompts"
)

func TestAPromptThatIsParsedOnceReadsTheSame(t *testing.T) {
	fixed, computed := map[string]any{"tools": "pay", "input": "unused"}, map[string]any{"tools": func() string { return "pay" }}
	for _, c := range []struct {
		text     string
		partials map[string]any
		once     bool
	}{
		{"Use {{.tools}}.{{if .input}} {{.input}}{{end}}", fixed, true},
		{"{{.absent}}", nil, true},
		{"{{.input | upper}}", nil, false},
		{"{{slice .input 1}}", nil, false},
		{"{{.tools}}", computed, false},
	} {
		stock := prompts.NewPromptTemplate(c.text, []string{"input"})
		stock.PartialVariables = c.partials
		ours, values := parsedOnce(stock), map[string]any{"input": "<b>{{.tools}}"}
		want, wantErr := stock.FormatPrompt(values)
		got, err := ours.FormatPrompt(values)
		if _, once := ours.(parsedPrompt); once != c.once || got != want || (err == nil) != (wantErr == nil) {
			t.Errorf("%s: got %v, %v, parsed once: %v; want %v, %v", c.text, got, err, once, want, wantErr)
		}
	}
}
