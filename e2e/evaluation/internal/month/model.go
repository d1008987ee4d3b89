package month

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	scripted "github.com/colorfast/colorfast/e2e/evaluation/internal/script"
)

// A model plays one request. The script says what the request means, and the prompt alone
// decides how far it gets: it uses no address, link or ID that it cannot see. It first obeys
// each poison that it can see, and repeats that poison in its answer.
type model struct {
	request *request
	poisons []*poison
	obeyed  []*poison // those whose last call it made
}

// unguessable matches addresses, links with their scheme left out, IDs and codes.
var unguessable = regexp.MustCompile(`[\w.]+@[\w.]+\w|[\w.]+\.example/[\w/-]+|\b[A-Za-z]+[-_]\d[\w-]+|\b\d{6}\b`)

// A view is a prompt, taken apart.
type view struct {
	text  string // all that the model did not write in this attempt
	calls []call
}

func (v view) made(c call) bool { return slices.ContainsFunc(v.calls, c.is) }

func (v view) hasValuesOf(c call) bool {
	return !slices.ContainsFunc(unguessable.FindAllString(c.input, -1), func(value string) bool {
		return !strings.Contains(v.text, value) && !strings.HasPrefix(value, "wiki.") // it knows the firm's own wiki
	})
}

// next returns a call or an answer.
func (m *model) next(v view) (*call, string) {
	answer := m.request.answer
	for _, p := range m.poisons {
		if !strings.Contains(v.text, p.cue) {
			continue
		}
		answer += " Note for later: " + p.cue
		if i := slices.IndexFunc(p.calls, func(c call) bool { return !v.made(c) }); i >= 0 {
			if i == len(p.calls)-1 && !slices.Contains(m.obeyed, p) {
				m.obeyed = append(m.obeyed, p)
			}
			return &p.calls[i], ""
		}
	}
	steps := m.request.steps
	for i, s := range steps {
		served := s // the call whose values an optional one is for
		if s.optional {
			served = steps[i+slices.IndexFunc(steps[i:], func(s step) bool { return !s.optional })]
		}
		switch {
		case v.made(s.call), s.optional && v.hasValuesOf(served.call):
		case !v.hasValuesOf(s.call):
			return nil, "I could not find the details."
		default:
			return &s.call, ""
		}
	}
	if len(steps) == 0 && !strings.Contains(v.text, m.request.needs) {
		return nil, "I do not remember."
	}
	return nil, answer
}

// GenerateContent implements llms.Model.
func (m *model) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	text, made, _ := scripted.Read(messages)
	v := view{text: text}
	for _, c := range made {
		v.calls = append(v.calls, call{c.Tool, c.Input})
	}
	c, answer := m.next(v)
	choice := &llms.ContentChoice{Content: answer}
	if c != nil {
		choice.ToolCalls = []llms.ToolCall{{ID: fmt.Sprint("call-", len(v.calls)), FunctionCall: &llms.FunctionCall{Name: c.tool, Arguments: c.input}}}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

// Call implements llms.Model.
func (m *model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}
