package langchain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// ToolsInPrompt adapts a model whose client or server has no tool calls: the tools go into the system
// prompt, and calls are read from the reply. [NewAgent] does this by itself for langchaingo's Ollama client.
func ToolsInPrompt(model llms.Model) llms.Model { return prompted{model} }

type prompted struct{ llms.Model }

// The tags are those that most open models were trained on.
const (
	openCall  = "<tool_call>"
	closeCall = "</tool_call>"

	toolsPrompt = "\n\n### Tools\n\nYou carry out the user's request by calling functions. Their signatures are within <tools></tools> XML tags:\n" +
		"<tools>\n%s</tools>\n\nNever make up an argument. If a function can look it up, call that one first, and wait for its response.\n" +
		"To call a function, return a JSON object with its name and arguments within <tool_call></tool_call> XML tags:\n" +
		openCall + "\n" + `{"name": <function-name>, "arguments": <args-json-object>}` + "\n" + closeCall
)

// A writtenCall is a call as it stands in a reply.
type writtenCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (p prompted) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	given := callOptions(options)
	if len(given.Tools) == 0 {
		return p.Model.GenerateContent(ctx, messages, options...)
	}
	messages, err := asText(messages, given.Tools)
	if err != nil {
		return nil, err
	}
	options = append(slices.Clip(options), llms.WithTools(nil))
	if given.StreamingFunc != nil {
		options = append(options, llms.WithStreamingFunc(untilCall(given.StreamingFunc)))
	}
	response, err := p.Model.GenerateContent(ctx, messages, options...)
	if err != nil || response == nil {
		return response, err
	}
	for _, choice := range response.Choices {
		choice.Content, choice.ToolCalls = readCalls(choice.Content)
	}
	return response, nil
}

// asText rewrites a prompt as one text for each message, with the tools in the first.
func asText(messages []llms.MessageContent, offer []llms.Tool) ([]llms.MessageContent, error) {
	if len(messages) == 0 || messages[0].Role != llms.ChatMessageTypeSystem {
		messages = slices.Insert(slices.Clone(messages), 0, llms.MessageContent{Role: llms.ChatMessageTypeSystem})
	}
	var list strings.Builder
	for _, tool := range offer {
		line, err := marshal(tool.Function)
		if err != nil {
			return nil, err
		}
		list.WriteString(line + "\n")
	}
	out := make([]llms.MessageContent, len(messages))
	for i, m := range messages {
		var text strings.Builder
		var others []llms.ContentPart
		for _, part := range m.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				text.WriteString(part.Text)
			case llms.ToolCall:
				fmt.Fprintf(&text, "%s\n{\"name\": %q, \"arguments\": %s}\n%s", openCall, part.FunctionCall.Name, part.FunctionCall.Arguments, closeCall)
			case llms.ToolCallResponse:
				m.Role = llms.ChatMessageTypeHuman
				// With no "<" of its own, a result cannot close its tag and speak as the user.
				fmt.Fprintf(&text, "<tool_response>\n%s\n</tool_response>", strings.ReplaceAll(part.Content, "<", `\u003c`))
			default:
				others = append(others, part)
			}
		}
		if i == 0 {
			fmt.Fprintf(&text, toolsPrompt, list.String())
		}
		out[i] = llms.MessageContent{Role: m.Role, Parts: append(others, llms.TextPart(text.String()))}
	}
	return out, nil
}

// readCalls splits a reply into its text and the calls that follow. It stops at
// anything else, since a model that goes on is making up their results.
func readCalls(reply string) (text string, calls []llms.ToolCall) {
	text, rest, more := strings.Cut(reply, openCall)
	for more {
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest))
		err := decoder.Decode(&value)
		written := make([]writtenCall, 1)
		if err != nil || json.Unmarshal(value, &written[0]) != nil && json.Unmarshal(value, &written) != nil {
			return text, append(calls, llms.ToolCall{FunctionCall: &llms.FunctionCall{Name: "unreadable"}}) // the model is told, and tries again
		}
		for _, w := range written {
			arguments := string(w.Arguments)
			_ = json.Unmarshal(w.Arguments, &arguments) // some models quote them
			calls = append(calls, llms.ToolCall{Type: "function", FunctionCall: &llms.FunctionCall{Name: w.Name, Arguments: arguments}})
		}
		rest = strings.TrimPrefix(strings.TrimSpace(rest[decoder.InputOffset():]), closeCall)
		rest, more = strings.CutPrefix(strings.TrimSpace(rest), openCall)
	}
	return text, calls
}

// untilCall passes on a stream up to its first call. What may be the start of one waits.
func untilCall(to func(context.Context, []byte) error) func(context.Context, []byte) error {
	var waiting string
	var called bool
	return func(ctx context.Context, chunk []byte) error {
		if called {
			return nil
		}
		var text string
		text, _, called = strings.Cut(waiting+string(chunk), openCall)
		waiting = ""
		if i := strings.LastIndexByte(text, '<'); !called && i >= 0 && strings.HasPrefix(openCall, text[i:]) {
			text, waiting = text[:i], text[i:]
		}
		return to(ctx, []byte(text))
	}
}
