package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const oneALine = `each line must be one whole conversation, {"id": ..., "messages": [...]}, and end in LF or CRLF`

type wireConversation struct {
	ID       json.RawMessage `json:"id"`
	User     json.RawMessage `json:"user"`
	Messages []wireMessage   `json:"messages"`
}

type wireMessage struct {
	Role      string          `json:"role"`
	Content   json.RawMessage `json:"content"`
	ToolCalls []wireCall      `json:"tool_calls"`
	CallID    json.RawMessage `json:"tool_call_id"`
	IsError   bool            `json:"is_error"`
	Status    string          `json:"status"`
	// The older form has one call with no ID, and its result names the function.
	FunctionCall *wireFunction `json:"function_call"`
	Name         string        `json:"name"`
}

type wireCall struct {
	ID       json.RawMessage `json:"id"`
	Function wireFunction    `json:"function"`
}

type wireFunction struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type wirePart struct {
	Type    string          `json:"type"`
	Text    *string         `json:"text"`
	Refusal string          `json:"refusal"`
	File    json.RawMessage `json:"file"`
	Source  json.RawMessage `json:"source"`
}

func parse(line []byte) (Conversation, error) {
	var w wireConversation
	if err := json.Unmarshal(line, &w); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Conversation{}, fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
		}
		return Conversation{}, fmt.Errorf("broken JSON (%w); %s", err, oneALine)
	}
	if w.Messages == nil {
		return Conversation{}, errors.New(`no "messages"; ` + oneALine)
	}
	c := Conversation{ID: plain(w.ID), User: plain(w.User)}
	waiting := map[string][]*Call{}
	for i, m := range w.Messages {
		if err := c.add(m, waiting); err != nil {
			return Conversation{}, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return c, nil
}

// add appends a message, or hands it to the call that it answers. For each ID,
// waiting has the unanswered calls of the last turn that used that ID.
func (c *Conversation) add(w wireMessage, waiting map[string][]*Call) error {
	m := Message{Role: Role(strings.ToLower(w.Role))}
	switch m.Role {
	case "developer":
		m.Role = System
	case "function":
		m.Role = Tool
	case System, User, Assistant, Tool:
	default:
		return fmt.Errorf("unknown role %q: use system, developer, user, assistant or tool", w.Role)
	}
	var err error
	if m.Content, err = content(w.Content, m.Role); err != nil {
		return err
	}
	if m.Calls, err = calls(w); err != nil {
		return err
	}
	if len(m.Calls) > 0 && m.Role != Assistant {
		return fmt.Errorf("a %s message has tool calls; only an assistant's can", m.Role)
	}
	if m.Role == Tool {
		m.Failed = w.IsError || w.Status == "error"
		id := cmp.Or(plain(w.CallID), w.Name)
		if open := waiting[id]; len(open) > 0 {
			open[0].Result, waiting[id] = &m.Content, open[1:]
			return nil
		}
	}
	for _, call := range m.Calls {
		delete(waiting, call.ID)
	}
	for i, call := range m.Calls {
		waiting[call.ID] = append(waiting[call.ID], &m.Calls[i])
	}
	c.Messages = append(c.Messages, m)
	return nil
}

func calls(w wireMessage) ([]Call, error) {
	if w.FunctionCall != nil {
		w.ToolCalls = append(w.ToolCalls, wireCall{Function: *w.FunctionCall})
	}
	var out []Call
	for i, c := range w.ToolCalls {
		if c.Function.Name == "" {
			return nil, fmt.Errorf(`tool call %d has no "function": {"name": ...}`, i+1)
		}
		out = append(out, Call{ID: cmp.Or(plain(c.ID), c.Function.Name), Tool: c.Function.Name, Arguments: plain(c.Function.Arguments)})
	}
	return out, nil
}

// content reads a string, null, or a list of parts. A tool's result may also be
// any other JSON, which is its text.
func content(raw json.RawMessage, role Role) (Content, error) {
	if len(raw) == 0 || raw[0] == '"' || raw[0] == 'n' {
		return Content{Text: plain(raw)}, nil
	}
	var parts []wirePart
	list := json.Unmarshal(raw, &parts) == nil
	if role == Tool && (!list || !allParts(parts)) {
		return Content{Text: string(raw)}, nil
	}
	if !list {
		return Content{}, errors.New(`"content" must be a string, null, or a list of parts such as {"type": "text", "text": ...}`)
	}
	var c Content
	var texts []string
	for _, p := range parts {
		switch {
		case p.isText():
			texts = append(texts, *p.Text)
		case p.Type == "refusal":
			texts = append(texts, p.Refusal)
		case p.Type == "tool_use" || p.Type == "tool_result":
			return Content{}, fmt.Errorf("a %q part is not in OpenAI's chat format; convert it to tool_calls and tool messages", p.Type)
		default:
			c.Opaque = true
		}
	}
	c.Text = strings.Join(texts, "\n")
	return c, nil
}

func (p wirePart) isText() bool {
	return p.Text != nil && (p.Type == "text" || p.Type == "input_text" || p.Type == "output_text")
}

// allParts tells a list of parts from a tool's own list of rows.
func allParts(list []wirePart) bool {
	for _, p := range list {
		switch p.Type {
		case "image_url", "input_image", "input_audio", "input_file":
		case "file", "image": // rows have these types too
			if p.File == nil && p.Source == nil {
				return false
			}
		default:
			if !p.isText() {
				return false
			}
		}
	}
	return true
}

// plain returns a JSON string's value, nothing for null, and the very bytes of anything else.
func plain(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}
