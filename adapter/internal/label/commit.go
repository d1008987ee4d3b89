package label

import (
	"context"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// unwritten is a record that waits for the context's next commit, which spares a turn a write for each text.
type unwritten struct {
	record  *ledger.Record
	parents []*ledger.Record
}

// Defer takes a record that is written with the next commit. It has no position yet, so its Ref is negative.
func (c *Context) Defer(snap *state.Snapshot, r *ledger.Record, parents ...*ledger.Record) gate.Origin {
	r.Time = snap.Time
	c.own = append(c.own, r)
	c.pending = append(c.pending, unwritten{r, parents})
	snap.Revocations.Inherit(r, parents)
	return gate.Origin{At: c.Tick(snap), Ref: -len(c.own)}
}

// HasDeferred reports whether any record waits for the next commit.
func (c *Context) HasDeferred() bool { return len(c.pending) > 0 }

// Broken reports whether the context is of no more use.
func (c *Context) Broken() bool { return c.broken != nil }

// Snapshot returns a fresh snapshot, with the context brought up to it.
func (c *Context) Snapshot(ctx context.Context) (*state.Snapshot, error) {
	snap, err := c.state.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return snap, c.Refresh(snap)
}

// Commit writes the deferred records, and what f appends. If that fails
// midway, nobody knows what the ledger holds, and the context is of no more use.
func (c *Context) Commit(ctx context.Context, f func(*state.Batch) error) error {
	begun := false
	err := c.state.Update(ctx, func(b *state.Batch) error {
		if err := c.Refresh(b.Snapshot); err != nil {
			return err
		}
		begun = true
		for _, u := range c.pending {
			b.Add(u.record, u.parents...)
		}
		c.pending = nil
		return f(b)
	})
	if err != nil && begun {
		c.broken = fmt.Errorf("%w: an earlier write of it failed: %w", api.ErrNoRun, check.Classify(err))
	}
	return err
}
