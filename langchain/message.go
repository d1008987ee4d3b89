package langchain

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
)

// extras is the metadata of a stored message: all of it but its type and content.
type extras struct {
	Name         string             `json:"name,omitzero"`
	Speaker      string             `json:"speaker,omitzero"`
	ToolCallID   string             `json:"tool_call_id,omitzero"`
	Reasoning    string             `json:"reasoning,omitzero"`
	FunctionCall *llms.FunctionCall `json:"function_call,omitzero"`
	ToolCalls    []toolCall         `json:"tool_calls,omitempty"`
}

// toolCall drops the JSON methods of llms.ToolCall, which do not keep a nil function.
type toolCall llms.ToolCall

func itemOf(message llms.ChatMessage) (api.Item, error) {
	value := reflect.Indirect(reflect.ValueOf(message))
	if !value.IsValid() {
		return api.Item{}, fmt.Errorf("%w: a message is nil", api.ErrInvalid)
	}
	item := api.Item{Text: message.GetContent(), Role: api.Role(message.GetType())}
	switch message.GetType() {
	case llms.ChatMessageTypeHuman:
		item.Role = api.RoleUser
	case llms.ChatMessageTypeAI:
		item.Role = api.RoleAssistant
	case llms.ChatMessageTypeSystem, llms.ChatMessageTypeGeneric, llms.ChatMessageTypeFunction, llms.ChatMessageTypeTool:
	default:
		return api.Item{}, fmt.Errorf("%w: %w %q", api.ErrInvalid, llms.ErrUnexpectedChatMessageType, message.GetType())
	}
	var x extras
	switch m := value.Interface().(type) {
	case llms.AIChatMessage:
		x.FunctionCall, x.Reasoning = m.FunctionCall, m.ReasoningContent
		for _, call := range m.ToolCalls {
			x.ToolCalls = append(x.ToolCalls, toolCall(call))
		}
	case llms.GenericChatMessage:
		x.Name, x.Speaker = m.Name, m.Role
	case llms.FunctionChatMessage:
		x.Name = m.Name
	case llms.ToolChatMessage:
		x.ToolCallID = m.ID
	}
	if reflect.ValueOf(x).IsZero() {
		return item, nil
	}
	var err error
	item.Metadata, err = json.Marshal(x)
	return item, err
}

func messageOf(m api.Memory) llms.ChatMessage {
	var x extras
	if len(m.Metadata) > 0 && json.Unmarshal(m.Metadata, &x) != nil {
		x = extras{} // another writer's metadata
	}
	switch m.Role {
	case api.RoleUser:
		return llms.HumanChatMessage{Content: m.Text}
	case api.RoleAssistant:
		message := llms.AIChatMessage{Content: m.Text, FunctionCall: x.FunctionCall, ReasoningContent: x.Reasoning}
		for _, call := range x.ToolCalls {
			message.ToolCalls = append(message.ToolCalls, llms.ToolCall(call))
		}
		return message
	case api.Role(llms.ChatMessageTypeSystem):
		return llms.SystemChatMessage{Content: m.Text}
	case api.Role(llms.ChatMessageTypeFunction):
		return llms.FunctionChatMessage{Content: m.Text, Name: x.Name}
	case api.Role(llms.ChatMessageTypeTool):
		return llms.ToolChatMessage{Content: m.Text, ID: x.ToolCallID}
	case api.Role(llms.ChatMessageTypeGeneric):
		return llms.GenericChatMessage{Content: m.Text, Name: x.Name, Role: x.Speaker}
	}
	return llms.GenericChatMessage{Content: m.Text, Role: string(m.Role)}
}
