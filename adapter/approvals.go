package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
)

// Hold implements api.Approvals.
func (m *Monitor) Hold(ctx context.Context, verdict string) (api.Approval, error) {
	return classified(m.approvals.Hold(ctx, verdict))
}

// Approvals implements api.Approvals.
func (m *Monitor) Approvals(ctx context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	return classified(m.approvals.List(ctx, q))
}

// Decide implements api.Approvals.
func (m *Monitor) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	return classified(m.approvals.Decide(ctx, d))
}

// Claim implements api.Approvals.
func (m *Monitor) Claim(ctx context.Context, approval string) (api.Approval, error) {
	return classified(m.approvals.Claim(ctx, approval))
}

// Finish implements api.Approvals.
func (m *Monitor) Finish(ctx context.Context, approval string, failed bool) error {
	return check.Classify(m.approvals.Finish(ctx, approval, failed))
}

// Endorse implements api.Approvals.
func (m *Monitor) Endorse(ctx context.Context, memory, by string) (api.Memory, error) {
	return classified(m.points.Endorse(ctx, memory, by))
}
