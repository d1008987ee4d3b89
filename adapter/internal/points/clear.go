package points

import (
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Clear deletes a conversation's messages and its summaries, or all of a scope's memories. The ledger goes
// first, so that a point which the store fails to delete is already out of use; clearing again deletes it.
func (s *Store) Clear(ctx context.Context, scope, conversation string) error {
	if err := errors.Join(check.Scopes(scope, nil), check.Name("the conversation", conversation)); err != nil {
		return err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	c := clearing{scope: scope, conversation: conversation, in: map[int64]bool{}}
	if err := c.extend(snap); err != nil {
		return err
	}
	var originals []*ledger.Record
	err = s.State.Update(ctx, func(b *state.Batch) error {
		if err := c.extend(b.Snapshot); err != nil {
			return err
		}
		states, err := b.PointsOf(c.records)
		if err != nil {
			return err
		}
		b.Retire(scope, states)
		if conversation != "" {
			b.SetHistory(scope, conversation, nil)
		}
		originals, err = b.GetAll(slices.DeleteFunc(c.replaced, c.has))
		return err
	})
	if err != nil {
		return err
	}
	if err := s.Delete(ctx, state.PointIDs(c.records)); err != nil {
		return err
	}
	if conversation == "" {
		return s.DeleteStrayMessages(ctx, scope)
	}
	// A summary may also have stood for other conversations' messages, which now come back.
	return s.Reshelve(ctx, originals)
}

// A clearing finds the memories that Clear takes.
type clearing struct {
	scope, conversation string

	records  []*ledger.Record
	replaced []int64 // what the summaries among them stand for
	in       map[int64]bool
	next     int64 // the first position not yet looked at
}

func (c *clearing) has(pos int64) bool { return c.in[pos] }

// extend takes in the scope's records that it has not yet looked at.
func (c *clearing) extend(snap *state.Snapshot) error {
	var fresh []*ledger.Record
	for r, err := range snap.Backward(snap.Keys.Scope(c.scope)) {
		if err != nil {
			return err
		}
		if r.Pos < c.next {
			break
		}
		if r.Kind == ledger.Memory && !r.Erased {
			fresh = append(fresh, r)
		}
	}
	for _, r := range slices.Backward(fresh) {
		if c.takes(r) {
			c.in[r.Pos] = true
			c.records = append(c.records, r)
			c.replaced = append(c.replaced, r.Targets...)
		}
	}
	c.next = snap.Size()
	return nil
}

func (c *clearing) takes(r *ledger.Record) bool {
	m := state.MemoryOf(r)
	switch {
	case c.conversation == "" || m.Conversation == c.conversation:
		return true
	case state.IsNote(r):
		return slices.ContainsFunc(r.Parents, c.has)
	case m.Role != "":
		return false // another conversation's message stays, whatever it recalled
	case m.Step == provenance.StepSummary || m.Step == provenance.StepDerived:
		return slices.ContainsFunc(r.Targets, c.has) || slices.ContainsFunc(r.Parents, c.has)
	}
	return false
}
