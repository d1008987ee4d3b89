package adapter

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A mind is all that one model context has seen, in order.
type mind struct {
	mu     sync.Mutex
	broken error
	index  *gate.Run
	sights []sight
	epoch  epoch // of the rules that index was built under
	clock  int64
	via    string // the first untrusted source

	own     []*ledger.Record // the records of texts that are no memories
	pending []unwritten      // those that wait for the next commit
	// The next derived record has these as parents: the last one, and all seen since.
	lineage []*ledger.Record

	calls   map[string]*judged // by verdict, until the result is seen
	held    []*judged          // the calls held for this request, which a person may yet have run
	acted   bool
	retried bool
	settled bool // it cannot be retried: several runs share it
}

// A sight is one text seen, or one call allowed.
type sight struct {
	gate.Text
	record   *ledger.Record // nil for a point with no record
	request  bool
	recalled bool // shown by Begin, and so left out by Retry if untrusted
	allowed  *gate.Call
}

type unwritten struct {
	record  *ledger.Record
	parents []*ledger.Record
}

// lock locks the mind, unless it is broken.
func (n *mind) lock() error {
	n.mu.Lock()
	if n.broken != nil {
		defer n.mu.Unlock()
		return n.broken
	}
	return nil
}

func (n *mind) unlock() { n.mu.Unlock() }

// Events are ordered by the ledger, never by a clock. Between two records there is
// room for the events of a run.
const eventBits = 24

func origin(r *ledger.Record) gate.Origin {
	return gate.Origin{At: (r.Pos + 1) << eventBits, Ref: int(r.Pos)}
}

// tick returns the place of an event that happens now. The gate uses the odd places.
func (n *mind) tick(v *view) int64 {
	n.clock = max(n.clock, v.Size()<<eventBits) + 2
	return n.clock
}

// adopt takes a record that is written with the mind's next commit, and gives it a negative Ref.
func (n *mind) adopt(v *view, r *ledger.Record, parents ...*ledger.Record) gate.Origin {
	r.Time = v.time
	n.own = append(n.own, r)
	n.pending = append(n.pending, unwritten{r, parents})
	v.rules.inherit(r, parents)
	return gate.Origin{At: n.tick(v), Ref: -len(n.own)}
}

// pos returns the position of a written record by its Ref.
func (n *mind) pos(ref int) int64 {
	if ref < 0 {
		return n.own[-ref-1].Pos
	}
	return int64(ref)
}

func (n *mind) see(v *view, s sight) {
	n.sights = append(n.sights, s)
	if s.record != nil {
		n.lineage = append(n.lineage, s.record)
	}
	n.apply(v.rules, s)
}

func (n *mind) apply(rules *rules, s sight) {
	if s.record != nil && rules.revoked(s.record) {
		s.Trust, s.Carried = min(s.Trust, provenance.External), nil
	}
	if n.via == "" && s.allowed == nil && s.Trust.Taints() && !s.Withdrawn {
		if n.via = "unknown"; s.record != nil {
			n.via = cmp.Or(s.record.Detail.Via, s.record.Detail.Source, n.via)
		}
	}
	switch {
	case s.allowed != nil:
		n.index.Allowed(s.allowed)
	case s.request:
		n.index.Ask(s.Text)
	default:
		n.index.See(s.Text)
	}
}

// act notes an action that has run, or is about to.
func (n *mind) act(call *gate.Call) {
	n.acted, n.sights = true, append(n.sights, sight{allowed: call})
	n.index.Allowed(call)
}

func (n *mind) reindex(v *view) {
	n.index, n.via, n.epoch = v.gate.NewRun(), "", v.rules.epoch
	for _, s := range n.sights {
		n.apply(v.rules, s)
	}
}

// refresh makes revocations and erasures bind what was already seen.
func (n *mind) refresh(v *view) error {
	if n.index != nil && n.epoch == v.rules.epoch {
		return nil
	}
	for _, s := range n.sights {
		if s.record == nil || s.record.Pos < 0 {
			continue
		}
		r, err := v.Get(s.record.Pos)
		if err != nil {
			return err
		}
		if r.Erased {
			n.broken = fmt.Errorf("%w: it saw something that has since been forgotten", api.ErrNoRun)
			return n.broken
		}
	}
	for _, u := range n.pending {
		v.rules.inherit(u.record, u.parents)
	}
	n.reindex(v)
	return nil
}

// look returns a fresh view, with the mind brought up to it.
func (m *Monitor) look(ctx context.Context, n *mind) (*view, error) {
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	return v, n.refresh(v)
}

// commit writes the mind's pending records, and what f appends. If that fails
// midway, nobody knows what the ledger holds, and the mind is of no more use.
func (m *Monitor) commit(ctx context.Context, n *mind, f func(*batch) error) error {
	begun := false
	err := m.update(ctx, func(b *batch) error {
		if err := n.refresh(b.view); err != nil {
			return err
		}
		begun = true
		n.flush(b)
		return f(b)
	})
	if err != nil && begun {
		n.broken = fmt.Errorf("%w: an earlier write of it failed: %w", api.ErrNoRun, classify(err))
	}
	return err
}

func (n *mind) flush(b *batch) {
	for _, u := range n.pending {
		b.add(u.record, u.parents...)
	}
	n.pending = nil
}

// derive appends a record made from all that the mind has seen. Later ones need only point to it.
func (n *mind) derive(b *batch, r *ledger.Record) *ledger.Record {
	b.add(r, n.lineage...)
	n.lineage = []*ledger.Record{r}
	return r
}

// trust returns the label of what the model writes now.
func (n *mind) trust() provenance.Trust { return min(provenance.Agent, n.index.Lowest()) }

// retryable reports whether nothing has acted and only recalled memory taints.
func (n *mind) retryable(rules *rules) bool {
	for _, s := range n.sights {
		if s.allowed == nil && !s.recalled && s.untrusted(rules) {
			return false
		}
	}
	return n.index.Tainted() && !n.acted && !n.retried && !n.settled
}

func (s *sight) untrusted(rules *rules) bool {
	return s.Trust.Taints() || s.record != nil && rules.revoked(s.record)
}
