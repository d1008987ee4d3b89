// Package adapter is the monitor. It joins the ledger, a content store and the
// gate, and it alone makes labels. Most programs get one from embedded.Open or qdrant.Open.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/approvals"
	"github.com/colorfast/colorfast/adapter/internal/audit"
	"github.com/colorfast/colorfast/adapter/internal/catalog"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/notes"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/adapter/internal/recall"
	"github.com/colorfast/colorfast/adapter/internal/runs"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/metrics"
)

const day = 24 * time.Hour

// A Monitor is the api.Monitor that runs in this process.
type Monitor struct {
	state     *state.Ledger
	points    *points.Store
	recall    *recall.Service
	runs      *runs.Service
	approvals *approvals.Service
	notes     *notes.Service
	audit     *audit.Service
	catalog   *catalog.Service
	embedder  *embedding.Client
	metrics   *metrics.Metrics

	closers []func() error // in the order of opening
	close   func() error
}

var _ api.Monitor = (*Monitor)(nil)

// Open opens the ledger and makes a monitor over it and the backend.
func Open(ctx context.Context, c Config) (*Monitor, error) {
	if c.Backend == nil {
		return nil, check.Invalid("no backend")
	}
	c.FactTTL = cmp.Or(c.FactTTL, 30*day)
	c.ApprovalTTL = cmp.Or(c.ApprovalTTL, 7*day)
	c.RunTTL = cmp.Or(c.RunTTL, time.Hour)
	c.RunMemory = cmp.Or(c.RunMemory, 1<<30)
	if c.Now == nil {
		c.Now = time.Now
	}
	m := &Monitor{closers: []func() error{c.Backend.Close}}
	m.close = sync.OnceValue(m.release)
	if err := m.open(ctx, c); err != nil {
		return nil, errors.Join(check.Classify(err), m.Close())
	}
	return m, nil
}

func (m *Monitor) open(ctx context.Context, c Config) error {
	if min(c.FactTTL, c.ApprovalTTL, c.RunTTL, c.Retention) < 0 || c.RunMemory < 0 {
		return check.Invalid("a lifetime or RunMemory is negative")
	}
	g, err := gate.New(c.Policy)
	if err != nil {
		return check.Invalid("policy: %w", err)
	}
	if m.embedder, err = embedding.Open(ctx, c.Embedder, c.Dimensions, c.Logger); err != nil {
		return err
	}
	c.Dimensions = m.embedder.Dimensions
	log, err := ledger.Open(ctx, c.Ledger)
	if err != nil {
		return err
	}
	m.closers = append(m.closers, log.Close)
	if c.Dimensions > 0 {
		if err := c.Backend.Prepare(ctx, c.Dimensions); err != nil {
			return err
		}
	}
	m.state = state.New(log, c.Now)
	m.state.Logger = c.Logger
	m.approvals = &approvals.Service{State: m.state, Gate: g, TTL: c.ApprovalTTL}
	m.points = &points.Store{State: m.state, Backend: c.Backend, Dimensions: c.Dimensions, Logger: c.Logger}
	m.recall = &recall.Service{Store: m.points, Reranker: c.Reranker}
	m.notes = &notes.Service{Store: m.points, Gate: g}
	m.audit = &audit.Service{Store: m.points}
	m.catalog = catalog.New(m.points, m.approvals)
	m.runs = &runs.Service{Store: m.points, Gate: g, Recall: m.recall, Approvals: m.approvals, FactTTL: c.FactTTL, RunTTL: c.RunTTL, MaxMemory: c.RunMemory, Now: c.Now}
	if m.metrics, err = metrics.New(c.Meter, m.Health); err != nil {
		return err
	}
	m.closers = append(m.closers, m.metrics.Close, m.embedder.Start(ctx, m.Backfill))
	if c.Retention > 0 {
		m.closers = append(m.closers, m.audit.Retain(ctx, c.Retention, c.Now))
	}
	return nil
}

// Close closes the ledger and the backend. Open runs are dropped.
func (m *Monitor) Close() error { return m.close() }

func (m *Monitor) release() (err error) {
	for _, closer := range slices.Backward(m.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// classified gives a result's error one of package api's identities.
func classified[T any](result T, err error) (T, error) { return result, check.Classify(err) }

// WithProgress returns a context under which Adopt, Verify, Revoke and Forget report how far they are.
func WithProgress(ctx context.Context, report func(done, total int64)) context.Context {
	return progress.With(ctx, report)
}
