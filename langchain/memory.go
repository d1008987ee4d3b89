package langchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain/internal/render"
)

// A Memory gives any chain recent history and recall, each text with its origin.
// It labels what it stores and gates nothing; for an agent, use [Protect].
type Memory struct {
	MemoryKey string // the prompt variable to fill; "history" by default
	// InputKey and OutputKey are needed only if a chain has several, and none has a usual name.
	InputKey, OutputKey string
	// ReturnMessages fills the variable with a list of messages, for a MessagesPlaceholder.
	ReturnMessages bool

	history *History
	shown   shown
}

var _ schema.Memory = (*Memory)(nil)

// NewMemory returns the memory of the conversation that a context, or else [WithConversation], names.
func NewMemory(mem api.Monitor, opts ...Option) *Memory {
	return &Memory{MemoryKey: "history", history: NewHistory(mem, opts...)}
}

// GetMemoryKey returns MemoryKey.
func (m *Memory) GetMemoryKey(context.Context) string { return m.MemoryKey }

// MemoryVariables returns MemoryKey.
func (m *Memory) MemoryVariables(context.Context) []string { return []string{m.MemoryKey} }

// LoadMemoryVariables returns the recent history, and the memories nearest to the input if there is one.
func (m *Memory) LoadMemoryVariables(ctx context.Context, inputs map[string]any) (map[string]any, error) {
	a, err := m.history.store.openChat(ctx)
	if err != nil {
		return nil, err
	}
	var input string
	if len(inputs) > 0 {
		if input, err = m.input(inputs); err != nil {
			return nil, err
		}
	}
	var history, recalled []api.Memory
	var notice string
	if a.history != 0 {
		if history, err = a.messages(ctx, max(a.history, 0)); err != nil {
			return nil, err
		}
	}
	if a.recall != 0 && strings.TrimSpace(input) != "" {
		recalled, err = recall(ctx, a, input, history)
		if errors.Is(err, api.ErrUnavailable) && ctx.Err() == nil {
			notice = render.RecallOff
		} else if err != nil {
			return nil, err
		}
	}
	if a.runID == "" { // a run knows what it has seen
		m.shown.note(turn{a.scope, a.conversation, input}, slices.Concat(history, recalled))
	}
	block := render.Memories(history, recalled, a.promptSize, a.zone) + notice
	if m.ReturnMessages {
		return map[string]any{m.MemoryKey: asMessages(block)}, nil
	}
	return map[string]any{m.MemoryKey: block}, nil
}

// recall returns the nearest memories that are not in history. Where it must drop some,
// trusted ones keep up to half of the places.
func recall(ctx context.Context, a access, text string, history []api.Memory) ([]api.Memory, error) {
	shown := make(map[string]bool, len(history))
	for _, m := range history {
		shown[m.ID] = true
	}
	want := a.recall
	if want == api.All {
		want = api.MaxBatch
	}
	found, err := a.search(ctx, api.Query{Text: text, Limit: max(want, min(want+len(history), api.MaxBatch))})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(m api.Memory) bool { return shown[m.ID] })
	trusted := 0
	for _, m := range found {
		if !m.Label.Trust.Taints() {
			trusted++
		}
	}
	for i := len(found) - 1; i >= 0 && len(found) > want; i-- {
		if !found[i].Label.Trust.Taints() {
			if trusted <= (want+1)/2 {
				continue
			}
			trusted--
		}
		found = slices.Delete(found, i, i+1)
	}
	return found, nil
}

// SaveContext stores the input as a human message and the output as an AI message. The output derives
// from the memories that were loaded for it, so it is forgotten or revoked with any of them.
func (m *Memory) SaveContext(ctx context.Context, inputs, outputs map[string]any) error {
	input, err := m.input(inputs)
	if err != nil {
		return err
	}
	output, err := pick(outputs, "OutputKey", m.OutputKey, "output", "text", "answer")
	if err != nil {
		return err
	}
	a, err := m.history.store.openChat(ctx)
	if err != nil {
		return err
	}
	answer := api.Item{Text: output, Role: api.RoleAssistant, From: m.shown.take(turn{a.scope, a.conversation, input})}
	if err := m.history.AddUserMessage(ctx, input); err != nil {
		return err
	}
	_, err = a.write(ctx, a.conversation, api.Channel{}, []api.Item{answer})
	return err
}

// Clear deletes the conversation's messages.
func (m *Memory) Clear(ctx context.Context) error { return m.history.Clear(ctx) }

func (m *Memory) input(inputs map[string]any) (string, error) {
	return pick(inputs, "InputKey", m.InputKey, "input", "question", "query")
}

// pick returns the text under key. With no key, it takes the first usual name, or else the only text.
func pick(values map[string]any, field, key string, usual ...string) (string, error) {
	keys := []string{key}
	if key == "" {
		keys = usual
		var texts []string
		for key, value := range values {
			if _, ok := value.(string); ok {
				texts = append(texts, key)
			}
		}
		if len(texts) == 1 {
			keys = texts
		}
	}
	for _, key := range keys {
		if text, ok := values[key].(string); ok {
			return text, nil
		}
	}
	return "", fmt.Errorf("%w: set Memory.%s to the one of %q that holds the text", memory.ErrInvalidInputValues, field, slices.Sorted(maps.Keys(values)))
}
