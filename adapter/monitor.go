// Package adapter is the monitor. It joins the ledger, a content store and the
// gate, and it alone makes labels. Most programs get one from embedded.Open or qdrant.Open.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

const (
	day = 24 * time.Hour
	// cleanupTime bounds work that goes on after the caller has given up.
	cleanupTime = 5 * time.Second
)

// A Monitor is the api.Monitor that runs in this process.
type Monitor struct {
	config  Config
	ledger  *ledger.Ledger
	backend Backend
	gate    *gate.Gate
	keys    keys
	runs    registry
	metrics *metrics

	rules atomic.Pointer[rules]
	clock clock
	close func() error
}

var _ api.Monitor = (*Monitor)(nil)

// Open opens the ledger and makes a monitor over it and the backend.
func Open(ctx context.Context, c Config) (m *Monitor, err error) {
	if c.Backend == nil {
		return nil, fmt.Errorf("%w: no backend", api.ErrInvalid)
	}
	c.FactTTL, c.ApprovalTTL, c.RunTTL = cmp.Or(c.FactTTL, 30*day), cmp.Or(c.ApprovalTTL, 7*day), cmp.Or(c.RunTTL, time.Hour)
	if c.Now == nil {
		c.Now = time.Now
	}
	m = &Monitor{config: c, backend: c.Backend}
	m.runs.open = map[string]*run{}
	m.close = sync.OnceValue(m.release)
	if err := m.open(ctx); err != nil {
		return nil, errors.Join(classify(err), m.Close())
	}
	return m, nil
}

func (m *Monitor) open(ctx context.Context) (err error) {
	c := &m.config
	if min(c.FactTTL, c.ApprovalTTL, c.RunTTL) < 0 {
		return fmt.Errorf("%w: a lifetime is negative", api.ErrInvalid)
	}
	if m.gate, err = gate.New(c.Policy); err != nil {
		return fmt.Errorf("%w: policy: %w", api.ErrInvalid, err)
	}
	if c.Embedder != nil {
		if c.Dimensions, err = api.Dimensions(ctx, c.Embedder); err != nil {
			return err
		}
	}
	if m.ledger, err = ledger.Open(ctx, c.Ledger); err != nil {
		return err
	}
	m.keys = newKeys(m.ledger)
	if c.Dimensions > 0 {
		if err := m.backend.Prepare(ctx, c.Dimensions); err != nil {
			return err
		}
	}
	m.metrics, err = newMetrics(m)
	return err
}

// Close closes the ledger and the backend. Open runs are dropped.
func (m *Monitor) Close() error { return m.close() }

func (m *Monitor) release() error {
	err := errors.Join(m.metrics.close(), m.backend.Close())
	if m.ledger != nil {
		err = errors.Join(err, m.ledger.Close())
	}
	return err
}

// A view is the ledger at one moment, with the revocations in force.
type view struct {
	*ledger.View
	*Monitor
	rules *rules
	time  time.Time
}

func (m *Monitor) view(ctx context.Context) (*view, error) {
	v, err := m.ledger.View(ctx)
	if err != nil {
		return nil, err
	}
	return m.wrap(v)
}

func (m *Monitor) wrap(v *ledger.View) (*view, error) {
	now, err := m.clock.now(m.config.Now, v)
	if err != nil {
		return nil, err
	}
	r, err := m.loadRules(v)
	return &view{v, m, r, now}, err
}

func (v *view) expired(r *ledger.Record) bool {
	return r.Detail.Expires != 0 && r.Detail.Expires <= v.time.UnixMicro()
}

// A batch is a view that can append. What it appends is committed together.
type batch struct {
	*view
	tx *ledger.Tx
}

func (m *Monitor) update(ctx context.Context, f func(*batch) error) error {
	return m.ledger.Update(ctx, func(tx *ledger.Tx) error {
		v, err := m.wrap(tx.View)
		if err != nil {
			return err
		}
		return f(&batch{v, tx})
	})
}

// add appends a record that derives from parents, and so is bound by what binds them.
func (b *batch) add(r *ledger.Record, parents ...*ledger.Record) *ledger.Record {
	if r.Time.IsZero() {
		r.Time = b.time
	}
	for _, p := range parents {
		r.Parents = append(r.Parents, p.Pos)
		if p.Scope != r.Scope && p.Scope != (ledger.Key{}) {
			r.Keys = append(r.Keys, b.keys.readers(p.Scope))
		}
	}
	r.Parents = sortedSet(r.Parents)
	b.rules.inherit(r, parents)
	b.tx.Append(r)
	return r
}

// record starts a record of a scope.
func (m *Monitor) record(kind ledger.Kind, scope string, d ledger.Detail) *ledger.Record {
	d.Scope = scope
	key := m.keys.scope(scope)
	return &ledger.Record{Pos: -1, Kind: kind, Scope: key, Keys: []ledger.Key{key}, Detail: d}
}
