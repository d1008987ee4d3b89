package langchain

import (
	"context"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
)

// A store is what Memory, History and VectorStore have in common.
type store struct {
	mem    api.Monitor
	config config
}

// An access is one use of a store. Inside a run, it keeps to the run's scopes,
// shows the run all that it reads, and writes as the run.
type access struct {
	setting
	mem   api.Monitor
	runID string // the enclosing run, if it is on mem
}

func (s store) open(ctx context.Context) (access, error) {
	if s.mem == nil {
		return access{}, errNoMonitor
	}
	set, err := s.config.in(ctx)
	if err != nil {
		return access{}, err
	}
	a := access{setting: set, mem: s.mem}
	if a.run == nil {
		return a, nil
	}
	if a.scope != a.run.scope {
		return access{}, fmt.Errorf("%w: a run for %q cannot use the scope %q; to read it, give the agent WithShared", api.ErrInvalid, a.run.scope, a.scope)
	}
	for _, scope := range a.shared {
		if scope != a.scope && !slices.Contains(a.run.shared, scope) {
			return access{}, fmt.Errorf("%w: the run does not share the scope %q; give the agent WithShared too", api.ErrInvalid, scope)
		}
	}
	a.shared = a.run.shared
	if a.local(s.mem) {
		a.runID = a.run.current().ID
	}
	return a, nil
}

// openChat is open for a call that needs a conversation. To the monitor, none can mean all.
func (s store) openChat(ctx context.Context) (access, error) {
	a, err := s.open(ctx)
	if err == nil && a.conversation == "" {
		err = fmt.Errorf("%w: the conversation is empty; name one with For or WithConversation", api.ErrInvalid)
	}
	return a, err
}

func (a access) write(ctx context.Context, conversation string, channel api.Channel, items []api.Item) ([]string, error) {
	if a.run != nil && a.runID == "" && !channel.Trust.Taints() {
		channel = api.External(channel.Source) // this monitor did not see what the model saw
	}
	return a.mem.Remember(ctx, api.Write{Scope: a.scope, Conversation: conversation, Channel: channel, Run: a.runID, Items: items})
}

func (a access) search(ctx context.Context, q api.Query) ([]api.Memory, error) {
	q.Scope, q.Shared, q.Run, q.MinTrust = a.scope, a.shared, a.runID, a.minTrust
	found, err := a.mem.Search(ctx, q)
	if err != nil {
		return nil, err
	}
	return a.showElsewhere(ctx, found)
}

// messages returns the conversation's last messages, or all of them if last is 0.
func (a access) messages(ctx context.Context, last int) ([]api.Memory, error) {
	history, err := a.mem.History(ctx, a.scope, a.conversation, last)
	if err != nil {
		return nil, err
	}
	if a.runID == "" || len(history) == 0 {
		return a.showElsewhere(ctx, history)
	}
	// Return the very texts that the run sees, since the store may change between two reads.
	seen := make(map[string]api.Memory, len(history))
	for page := range slices.Chunk(history, api.MaxBatch) {
		ids := make([]string, len(page))
		for i, m := range page {
			ids[i] = m.ID
		}
		listed, err := a.mem.Memories(ctx, api.Listing{Scope: a.scope, Run: a.runID, IDs: ids, Retired: true})
		if err != nil {
			return nil, err
		}
		for _, m := range listed {
			seen[m.ID] = m
		}
	}
	shown := history[:0]
	for _, m := range history {
		if m, ok := seen[m.ID]; ok {
			shown = append(shown, m)
		}
	}
	return shown, nil
}

// showElsewhere tells a run on another monitor of what was read. Labels do not cross monitors.
func (a access) showElsewhere(ctx context.Context, found []api.Memory) ([]api.Memory, error) {
	if a.run == nil || a.runID != "" || len(found) == 0 {
		return found, nil
	}
	inputs := make([]api.Input, len(found))
	for i, m := range found {
		inputs[i] = api.Input{Text: m.Text + "\n" + string(m.Metadata), Channel: api.External("another store")}
	}
	if err := a.run.mem.See(ctx, a.run.current().ID, inputs); err != nil {
		return nil, err
	}
	return found, nil
}
