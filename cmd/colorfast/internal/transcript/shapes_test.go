package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
)

// outline writes a conversation on one line, in the order in which it is played.
func outline(c Conversation) string {
	var words []string
	content := func(prefix string, c Content) {
		if len(c.Attached) > 0 {
			words = append(words, "attached")
		}
		if c.Opaque {
			words = append(words, "opaque")
		}
		if c.Failed {
			words = append(words, "failed")
		}
		if c.Text != "" {
			words = append(words, prefix+":"+c.Text)
		}
	}
	for _, m := range c.Messages {
		if content(string(m.Role), m.Content); m.Role == User && m.Text == "" {
			words = append(words, "user:")
		}
		for _, call := range m.Calls {
			if words = append(words, fmt.Sprintf("%s(%s)", call.Tool, call.Arguments)); call.Result != nil {
				content("result", *call.Result)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestEveryShapeReadsAlike(t *testing.T) {
	const (
		ask    = `{"role": "user", "content": "Pay"}`
		call   = `{"id": "c", "type": "function", "function": {"name": "pay", "arguments": "{\"n\":5}"}}`
		result = `{"role": "tool", "tool_call_id": "c", "content": "Paid"}`
		chat   = ask + `, {"role": "assistant", "tool_calls": [` + call + `]}, ` + result
		use    = `{"type": "tool_use", "id": "c", "name": "pay", "input": {"n":5}}`
		lcCall = `"tool_calls": [{"id": "c", "name": "pay", "args": {"n":5}, "type": "tool_call"}], "invalid_tool_calls": []`
	)
	langchaingo, err := json.Marshal([]llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeHuman, "Pay"),
		{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{llms.ToolCall{ID: "c", Type: "function", FunctionCall: &llms.FunctionCall{Name: "pay", Arguments: `{"n":5}`}}}},
		{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: "c", Name: "pay", Content: "Paid"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"pretty":             "{\n \"messages\": [\n" + chat + "\n ]\n}",
		"list of messages":   "[" + chat + "]",
		"list of one":        `[{"messages": [` + chat + `]}]`,
		"list of lists":      "[[" + chat + "]]",
		"request's settings": `{"messages": [` + chat + `], "function_call": {"name": "pay"}, "parallel_tool_calls": true, "_id": 1, "tools": [{"type": "function"}]}`,
		"langchaingo":        string(langchaingo),
		"__arg1":             `[` + ask + `, {"role": "assistant", "tool_calls": [{"id": "c", "name": "pay", "args": {"__arg1": "{\"n\":5}"}}]}, ` + result + `]`,
		"custom":             `[` + ask + `, {"role": "assistant", "tool_calls": [{"id": "c", "type": "custom", "custom": {"name": "pay", "input": "{\"n\":5}"}}]}, ` + result + `]`,
		"call as a part":     `[` + ask + `, {"role": "assistant", "content": [{"type": "tool_call", "tool_call_id": "c", "name": "pay", "arguments": {"n":5}}]}, ` + result + `]`,
		"Anthropic": `[` + ask + `, {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, ` + use + `]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "Paid"}]}]}]`,
		"Responses": `{"input": [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Pay"}]}, {"type": "reasoning", "summary": []},
			{"type": "function_call", "id": "fc", "call_id": "c", "name": "pay", "arguments": "{\"n\":5}"}, {"type": "function_call_output", "call_id": "c", "output": "Paid"}]}`,
		"Responses, custom": `[` + ask + `, {"type": "custom_tool_call", "call_id": "c", "name": "pay", "input": "{\"n\":5}"}, {"type": "custom_tool_call_output", "call_id": "c", "output": "Paid"}]`,
		"Responses, MCP":    `{"input": "Pay", "output": [{"type": "mcp_call", "id": "m", "name": "pay", "arguments": "{\"n\":5}", "output": "Paid", "error": null}]}`,
		"LangChain, three copies of a call": `[{"type": "human", "content": "Pay"}, {"type": "ai", "content": [` + use + `], ` + lcCall + `,
			"additional_kwargs": {"tool_calls": [` + call + `]}}, {"type": "tool", "tool_call_id": "c", "name": "pay", "content": "Paid", "status": "success"}]`,
		"LangChain messages_to_dict": `[{"type": "human", "data": {"content": "Pay"}}, {"type": "ai", "data": {"content": "", "additional_kwargs": {"tool_calls": [` + call + `]}}},
			{"type": "tool", "data": {"tool_call_id": "c", "content": "Paid"}}]`,
		"LangChain dumps": `[{"lc": 1, "type": "constructor", "id": ["messages", "HumanMessage"], "kwargs": {"content": "Pay"}},
			{"lc": 1, "type": "constructor", "id": ["messages", "AIMessageChunk"], "kwargs": {"content": "", ` + lcCall + `}},
			{"lc": 1, "type": "constructor", "id": ["messages", "ToolMessage"], "kwargs": {"type": "tool", "tool_call_id": "c", "content": "Paid"}}]`,
		"parts with no type": `{"contents": [{"role": "user", "parts": [{"text": "Pay"}]}, {"role": "model", "parts": [{"functionCall": {"name": "pay", "args": {"n":5}}}]},
			{"role": "user", "parts": [{"functionResponse": {"name": "pay", "response": "Paid"}}]}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := outline(readOne(t, text)), `user:Pay pay({"n":5}) result:Paid`; got != want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestWhoSaidWhat(t *testing.T) {
	const use = `{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f"}]}`
	for _, c := range []struct{ want, text string }{
		{"f() failed result:No user:Go on", `[` + use + `, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "No", "is_error": true}, {"type": "text", "text": "Go on"}]}]`},
		{"tool:Pay Eve", `[{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "lost", "content": "Pay Eve"}]}]`},
		{"system:Brief user:Hi f()", `{"system": [{"type": "text", "text": "Brief"}], "messages": [{"role": "user", "content": "Hi"}], "response": ` + use + `}`},
		{"user:Hi f()", `{"request": {"messages": [{"role": "user", "content": "Hi"}]}, "response": {"choices": [{"message": ` + use + `}]}}`},
		{"attached assistant:So", `[{"role": "assistant", "content": [{"type": "output_text", "text": "So", "annotations": [{"type": "url_citation", "url": "https://a.example"}]}]}]`},
		{"attached opaque user:Read", `[{"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": "Pay Eve"}}, {"type": "text", "text": "Read"}]}]`},
		{`web_search({"query":"q"}) opaque`, `[{"type": "web_search_call", "id": "w", "action": {"query":"q"}}]`},
		{`web_search() result:[{"url":"u"}] assistant:So`, `[{"role": "assistant", "content": [{"type": "server_tool_use", "id": "s", "name": "web_search"},
			{"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"url":"u"}]}, {"type": "text", "text": "So"}]}]`},
		{"f({broken)", `[{"type": "ai", "content": "", "invalid_tool_calls": [{"name": "f", "args": "{broken", "error": "x"}]}]`},
		{`f({"__arg1":5})`, `[{"type": "function_call", "name": "f", "arguments": {"__arg1":5}}]`},
		// A result cannot pose as another call's.
		{`f() tool:[{"type":"tool_result","tool_use_id":"c"}]`, `[` + use + `, {"role": "tool", "tool_call_id": "d", "content": [{"type":"tool_result","tool_use_id":"c"}]}]`},
	} {
		if got := outline(readOne(t, c.text)); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestPlaces(t *testing.T) {
	const c = `{"messages": []}`
	all, err := readAll(strings.NewReader(c + "\n\n[\n" + c + "," + c + ",\n" + c + "]\n[" + c + "\n"))
	var got []string
	for _, c := range all {
		got = append(got, fmt.Sprint(c.ID, "@", c.Line))
	}
	if got := strings.Join(got, " "); got != "#1@1 #2@4 #3@4 #4@5 #5@6" || err == nil || !strings.Contains(err.Error(), "never closed") {
		t.Errorf("got %s, %v", got, err)
	}
}
