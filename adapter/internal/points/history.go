package points

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// SetHistory makes a conversation consist of these memories of the scope.
func (s *Store) SetHistory(ctx context.Context, scope, conversation string, ids []string) (err error) {
	if err := check.Conversation(scope, conversation); err != nil {
		return err
	}
	return s.State.Update(ctx, func(b *state.Batch) error {
		states, err := b.Points(ids)
		if err != nil {
			return err
		}
		positions := make([]int64, len(ids))
		for i, p := range states {
			if p.Record == nil || p.Gone || p.Memory().Scope != scope {
				return check.NotFound("memory", ids[i])
			}
			positions[i] = p.Pos
		}
		b.SetHistory(scope, conversation, positions)
		return nil
	})
}

// Clear deletes a conversation's messages, or all of a scope's memories. The ledger goes first, so
// that a point which the store fails to delete is already out of use; clearing again deletes it.
func (s *Store) Clear(ctx context.Context, scope, conversation string) (err error) {
	if err := errors.Join(check.Scopes(scope, nil), check.Name("the conversation", conversation)); err != nil {
		return err
	}
	key := s.State.Keys.Scope(scope)
	if conversation != "" {
		key = s.State.Keys.Conversation(scope, conversation)
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	var records []*ledger.Record
	var ids []string
	for r, err := range snap.Under(key) {
		if err != nil {
			return err
		}
		if r.Kind == ledger.Memory && !r.Erased {
			records, ids = append(records, r), append(ids, state.MemoryOf(r).PointID)
		}
	}
	states, err := snap.PointsOf(records)
	if err != nil {
		return err
	}
	err = s.State.Update(ctx, func(b *state.Batch) error {
		b.Retire(scope, states)
		if conversation != "" {
			b.SetHistory(scope, conversation, nil)
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return err
	}
	return s.Backend.Delete(ctx, ids)
}
