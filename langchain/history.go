package langchain

import (
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// A History is a lasting chat history, also for use under the stock buffers. A role sets
// no trust: a human message is unknown unless [UserSaid] or [WithChannel] says otherwise.
type History struct{ store store }

var _ schema.ChatMessageHistory = (*History)(nil)

// NewHistory returns the history of the conversation that a context, or else [WithConversation], names.
func NewHistory(mem api.Monitor, opts ...Option) *History {
	return &History{store{mem: mem, config: newConfig(opts)}}
}

// AddUserMessage adds a human message.
func (h *History) AddUserMessage(ctx context.Context, text string) error {
	return h.AddMessage(ctx, llms.HumanChatMessage{Content: text})
}

// AddAIMessage adds an AI message. Outside a run it is external.
func (h *History) AddAIMessage(ctx context.Context, text string) error {
	return h.AddMessage(ctx, llms.AIChatMessage{Content: text})
}

// AddMessage adds a message of any type.
func (h *History) AddMessage(ctx context.Context, message llms.ChatMessage) error {
	a, err := h.store.openChat(ctx)
	if err != nil {
		return err
	}
	item, err := itemOf(message)
	if err != nil {
		return err
	}
	var channel api.Channel
	if item.Role == api.RoleUser {
		channel = a.channelOf(item.Text)
		if len(a.quoted) > 0 && !channel.Trust.Taints() {
			channel = api.External("quoted") // one record has one label
		}
	}
	_, err = a.write(ctx, a.conversation, channel, []api.Item{item})
	return err
}

// Messages returns the whole conversation, in a slice that the caller may change.
func (h *History) Messages(ctx context.Context) ([]llms.ChatMessage, error) {
	a, err := h.store.openChat(ctx)
	if err != nil {
		return nil, err
	}
	history, err := a.messages(ctx, 0)
	if err != nil {
		return nil, err
	}
	messages := make([]llms.ChatMessage, 0, len(history))
	for _, m := range history {
		if m.Status != api.Missing && !m.IsEntry() {
			messages = append(messages, messageOf(m))
		}
	}
	return messages, nil
}

// SetMessages replaces the conversation. Messages that it already holds keep their
// labels, new ones are untrusted, and those left out can still be recalled.
func (h *History) SetMessages(ctx context.Context, messages []llms.ChatMessage) error {
	a, err := h.store.openChat(ctx)
	if err != nil {
		return err
	}
	history, err := a.mem.History(ctx, a.scope, a.conversation, 0)
	if err != nil {
		return err
	}
	type key struct {
		role           api.Role
		text, metadata string
	}
	have := make(map[key][]string, len(history))
	for _, m := range history {
		item, err := itemOf(messageOf(m))
		if err != nil {
			return err
		}
		if k := (key{item.Role, item.Text, string(item.Metadata)}); m.Status != api.Missing && !m.IsEntry() {
			have[k] = append(have[k], m.ID)
		}
	}
	ids := make([]string, len(messages))
	var fresh []api.Item
	for i, message := range slices.Backward(messages) { // buffers keep the end, so equal messages match from there
		item, err := itemOf(message)
		if err != nil {
			return err
		}
		k := key{item.Role, item.Text, string(item.Metadata)}
		if n := len(have[k]); n > 0 {
			ids[i], have[k] = have[k][n-1], have[k][:n-1]
		} else {
			fresh = append(fresh, item)
		}
	}
	if len(fresh) > 0 {
		slices.Reverse(fresh)
		added, err := a.write(ctx, a.conversation, api.Channel{Source: "history", Trust: provenance.Unknown}, fresh)
		if err != nil {
			return err
		}
		for i := range ids {
			if ids[i] == "" {
				ids[i], added = added[0], added[1:]
			}
		}
	}
	return a.mem.SetHistory(ctx, a.scope, a.conversation, ids)
}

// Clear deletes the conversation's messages.
func (h *History) Clear(ctx context.Context) error {
	a, err := h.store.openChat(ctx)
	if err != nil {
		return err
	}
	return a.mem.Clear(ctx, a.scope, a.conversation)
}
