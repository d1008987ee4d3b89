package label

import (
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// Rule 6, revocation: what is revoked vouches for nothing, and taints a run that has already seen it.

// Refresh makes revocations and erasures bind what was already seen.
func (c *Context) Refresh(snap *state.Snapshot) error {
	if c.Index != nil && c.epoch == snap.Revocations.Epoch {
		return nil
	}
	// What merely expires under an open run stays with it to its end.
	forgot := false
	if len(c.Events) > 0 {
		var err error
		if forgot, err = snap.ForgotSince(c.epoch); err != nil {
			return err
		}
	}
	for _, e := range c.Events {
		if !forgot || e.Record == nil || e.Record.Pos < 0 {
			continue
		}
		r, err := snap.Get(e.Record.Pos)
		if err != nil {
			return err
		}
		if r.Erased {
			c.broken = fmt.Errorf("%w: it saw something that has since been forgotten", api.ErrNoRun)
			return c.broken
		}
	}
	for _, u := range c.pending {
		snap.Revocations.Inherit(u.record, u.parents)
	}
	c.reindex(snap)
	return nil
}

func (e *Event) revoked(revocations *state.Revocations) bool {
	return e.Record != nil && revocations.Revoked(e.Record)
}

// Untrusted reports whether a text taints, by its label or because it was revoked.
func (e *Event) Untrusted(revocations *state.Revocations) bool {
	return e.Trust.Taints() || e.revoked(revocations)
}
