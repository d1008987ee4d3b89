package adapter

import (
	"context"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
)

// Begin implements api.Runs.
func (m *Monitor) Begin(ctx context.Context, r api.Request) (api.Run, error) {
	if err := m.runs.Admit(r); err != nil { // before the embedder is paid
		return api.Run{}, err
	}
	return classified(m.embedder.Begin(ctx, r, m.runs.Begin))
}

// See implements api.Runs.
func (m *Monitor) See(ctx context.Context, run string, inputs []api.Input) error {
	return check.Classify(m.runs.See(ctx, run, inputs))
}

// Authorize implements api.Runs.
func (m *Monitor) Authorize(ctx context.Context, c api.Call) (api.Verdict, error) {
	started := time.Now()
	v, err := m.runs.Authorize(ctx, c)
	m.metrics.Decided(ctx, v, started)
	return classified(v, err)
}

// Observe implements api.Runs.
func (m *Monitor) Observe(ctx context.Context, r api.Result) (string, error) {
	return classified(m.runs.Observe(ctx, r))
}

// Retry implements api.Runs.
func (m *Monitor) Retry(ctx context.Context, run string) (api.Run, error) {
	return classified(m.runs.Retry(ctx, run))
}

// End implements api.Runs.
func (m *Monitor) End(ctx context.Context, e api.Ending) error {
	if !m.runs.StoresMessages(e.Run) {
		return check.Classify(m.runs.End(ctx, e))
	}
	return check.Classify(m.embedder.End(ctx, e, m.runs.End))
}
