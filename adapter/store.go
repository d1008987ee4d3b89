package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// Remember implements api.Store.
func (m *Monitor) Remember(ctx context.Context, w api.Write) ([]string, error) {
	if err := check.Write(w); err != nil {
		return nil, err
	}
	return classified(m.embedder.Remember(ctx, w, m.remember))
}

func (m *Monitor) remember(ctx context.Context, w api.Write) (_ []string, err error) {
	if w.Items, err = m.points.Prepare(w.Items); err != nil || len(w.Items) == 0 {
		return nil, err
	}
	if w.Run == "" {
		return m.points.Remember(ctx, w)
	}
	return m.runs.Remember(ctx, w)
}

// Search implements api.Store.
func (m *Monitor) Search(ctx context.Context, q api.Query) ([]api.Memory, error) {
	return classified(m.embedder.Search(ctx, q, m.search))
}

func (m *Monitor) search(ctx context.Context, q api.Query) ([]api.Memory, error) {
	who, err := m.runs.ReaderFor(q.Run, q.Scope, q.Shared)
	if err != nil {
		return nil, err
	}
	if err := m.recall.CheckQuery(q); err != nil {
		return nil, err
	}
	hits, err := m.recall.Search(ctx, who, q)
	if err != nil {
		return nil, err
	}
	return m.runs.Show(ctx, q.Run, hits)
}

// Memories implements api.Store.
func (m *Monitor) Memories(ctx context.Context, l api.Listing) (_ []api.Memory, err error) {
	var who state.Reader
	if l.Run != "" || l.Scope != "" {
		if who, err = m.runs.ReaderFor(l.Run, l.Scope, nil); err != nil {
			return nil, err
		}
	}
	snap, err := m.state.Snapshot(ctx)
	if err != nil {
		return nil, check.Classify(err)
	}
	memories, err := m.recall.List(ctx, snap, who, l)
	if err != nil {
		return nil, check.Classify(err)
	}
	return classified(m.runs.Show(ctx, l.Run, memories))
}

// History implements api.Store.
func (m *Monitor) History(ctx context.Context, scope, conversation string, last int) (_ []api.Memory, err error) {
	if err := check.Conversation(scope, conversation); err != nil {
		return nil, err
	}
	snap, err := m.state.Snapshot(ctx)
	if err != nil {
		return nil, check.Classify(err)
	}
	history, err := m.runs.History(ctx, snap, state.Reader{Scope: scope, Conversation: conversation}, max(last, 0))
	return classified(label.Memories(history), err)
}

// SetHistory implements api.Store.
func (m *Monitor) SetHistory(ctx context.Context, scope, conversation string, ids []string) error {
	return check.Classify(m.points.SetHistory(ctx, scope, conversation, ids))
}

// Clear implements api.Store.
func (m *Monitor) Clear(ctx context.Context, scope, conversation string) error {
	return check.Classify(m.points.Clear(ctx, scope, conversation))
}
