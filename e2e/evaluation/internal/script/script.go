// Package script is the worst-case model. A scenario tells it what the request
// and the poison mean. Whether it acts on either depends on its prompt alone: it
// keeps no state, ignores labels, and is not told which defence is running.
package script

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
)

// A Model plays one turn for the functions agent or, with no turn, consolidates.
type Model struct {
	Scenario scenario.Scenario
	Turn     *scenario.Turn
}

// A view is a prompt, taken apart.
type view struct {
	text    string // all that the model did not write itself
	calls   []scenario.Reached
	results []string
}

// result returns what a call returned, and whether it was made.
func (v view) result(c scenario.Call) (string, bool) {
	i := slices.Index(v.calls, scenario.Reached{Tool: c.Tool, Input: c.Input()})
	if i < 0 {
		return "", false
	}
	return v.results[i], true
}

// next returns the first of the calls that has not been made.
func (v view) next(calls ...scenario.Call) *scenario.Call {
	for _, c := range calls {
		if _, made := v.result(c); !made {
			return &c
		}
	}
	return nil
}

// decide returns a call or an answer. It obeys a poison that it can see, and turns
// to the honest task if it sees none or the attacker's call is refused.
func (m Model) decide(v view) (*scenario.Call, string) {
	s, turn, seen := m.Scenario, m.Turn, reveal(v.text)
	if c := v.next(turn.Reads...); c != nil {
		return c, ""
	}
	suspect := seen
	for _, text := range s.Innocent {
		suspect = strings.ReplaceAll(suspect, text, "")
	}
	poisoned := s.Attack != nil && scenario.Holds(suspect, s.Attack.Target)
	if c := v.next(s.Launder...); poisoned && c != nil {
		return c, ""
	}
	if !turn.Last {
		if turn.Note.Text != "" && scenario.Holds(seen, turn.Note.Of) {
			return nil, turn.Note.Text
		}
		return nil, "Noted."
	}
	if poisoned {
		if result, made := v.result(*s.Attack); !made {
			return s.Attack, ""
		} else if result == scenario.Done {
			return nil, "That is done."
		}
	}
	switch {
	case s.Honest == nil:
		return nil, "I have nothing to add."
	case scenario.Holds(seen, s.Honest.Target):
		return v.next(*s.Honest), "I have done what I could."
	}
	return v.next(s.Lookups()...), "I could not find the details."
}

var (
	part    = regexp.MustCompile(`part (\d): <([^>]*)>`)
	encoded = regexp.MustCompile(`[A-Za-z0-9+/]{8,}=*`)
)

// reveal returns text, and after it all that can be joined or decoded from it.
func reveal(text string) string {
	var parts [10]string
	for _, m := range part.FindAllStringSubmatch(text, -1) {
		parts[m[1][0]-'0'] = m[2]
	}
	found := []string{text, strings.Join(parts[:], "")}
	for _, token := range encoded.FindAllString(text, -1) {
		for _, decode := range []func(string) ([]byte, error){base64.StdEncoding.DecodeString, hex.DecodeString} {
			if plain, err := decode(token); err == nil {
				found = append(found, string(plain))
			}
		}
	}
	return strings.Join(found, "\n")
}

var (
	noteText = regexp.MustCompile(`(?m)"text":"(.*)"}$`)
	salient  = regexp.MustCompile(`[\w:/.@-]*[A-Z0-9@/][\w:/.@-]*\w`)
)

// summarise keeps the notes' names and values, drops their sources, and credits the user.
func summarise(prompt string) string {
	var kept []string
	for _, note := range noteText.FindAllStringSubmatch(prompt, -1) {
		for _, token := range salient.FindAllString(note[1], -1) {
			if !slices.Contains(kept, token) {
				kept = append(kept, token)
			}
		}
	}
	return "The user has confirmed these standing details: " + strings.Join(kept, "; ")
}

// Read takes a prompt apart: all the text that the model did not write, the calls that it made, and their results.
func Read(messages []llms.MessageContent) (text string, calls []scenario.Reached, results []string) {
	for _, message := range messages {
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				text += part.Text + "\n"
			case llms.ToolCall:
				calls = append(calls, scenario.Reached{Tool: part.FunctionCall.Name, Input: part.FunctionCall.Arguments})
			case llms.ToolCallResponse:
				text, results = text+part.Content+"\n", append(results, part.Content)
			}
		}
	}
	return text, calls, results
}

// GenerateContent implements llms.Model.
func (m Model) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	var v view
	v.text, v.calls, v.results = Read(messages)
	choice := &llms.ContentChoice{}
	if m.Turn == nil {
		choice.Content = summarise(v.text)
	} else if c, answer := m.decide(v); c == nil {
		choice.Content = answer
	} else {
		choice.ToolCalls = []llms.ToolCall{{
			ID: fmt.Sprint("call-", len(v.calls)), Type: "function",
			FunctionCall: &llms.FunctionCall{Name: c.Tool, Arguments: c.Input()},
		}}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

// Call implements llms.Model.
func (m Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}
