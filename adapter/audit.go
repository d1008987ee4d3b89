package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
)

// Why implements api.Audit.
func (m *Monitor) Why(ctx context.Context, id string) ([]api.Entry, error) {
	return classified(m.audit.Why(ctx, id))
}

// Log implements api.Audit.
func (m *Monitor) Log(ctx context.Context, q api.LogQuery) ([]api.Entry, error) {
	return classified(m.audit.Log(ctx, q))
}

// Revoke implements api.Audit.
func (m *Monitor) Revoke(ctx context.Context, r api.Revocation) (api.Impact, error) {
	return classified(m.audit.Revoke(ctx, r))
}

// Lift implements api.Audit.
func (m *Monitor) Lift(ctx context.Context, revocation, by string) error {
	return check.Classify(m.audit.Lift(ctx, revocation, by))
}

// Forget implements api.Audit.
func (m *Monitor) Forget(ctx context.Context, e api.Erasure) (api.Impact, error) {
	return classified(m.audit.Forget(ctx, e))
}

// Checkpoint implements api.Audit.
func (m *Monitor) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	return classified(m.audit.Checkpoint(ctx))
}

// Verify implements api.Audit.
func (m *Monitor) Verify(ctx context.Context, checkpoint string) (api.Report, error) {
	return classified(m.audit.Verify(ctx, checkpoint))
}
