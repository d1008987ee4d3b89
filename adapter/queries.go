package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

// CountApprovals implements api.Queries.
func (m *Monitor) CountApprovals(ctx context.Context, q api.ApprovalQuery) ([]api.ApprovalCount, error) {
	return classified(m.approvals.Count(ctx, q))
}

// Review implements api.Queries.
func (m *Monitor) Review(ctx context.Context, d api.Decision) (api.Review, error) {
	return classified(m.catalog.Review(ctx, d))
}

// Find implements api.Queries.
func (m *Monitor) Find(ctx context.Context, s api.Selection) ([]api.Entry, error) {
	return classified(m.catalog.Find(ctx, s))
}

// Count implements api.Queries.
func (m *Monitor) Count(ctx context.Context, s api.Selection, by []api.Grouping) ([]api.Tally, error) {
	return classified(m.catalog.Count(ctx, s, by))
}
