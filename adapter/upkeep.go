package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

// Backfill implements api.Upkeep.
func (m *Monitor) Backfill(ctx context.Context, done []api.Embedding) ([]api.Memory, error) {
	return classified(m.points.Backfill(ctx, done))
}

// Health implements api.Upkeep.
func (m *Monitor) Health(ctx context.Context) (api.Health, error) {
	pending, err := m.approvals.CountPending(ctx)
	return classified(api.Health{
		PendingApprovals:   int64(pending),
		RunMemory:          m.runs.Memory(),
		RewrittenReads:     m.points.RewrittenReads.Load(),
		DeferredEmbeddings: m.embedder.Deferred(),
	}, err)
}
