package points

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// SetHistory makes a conversation consist of these memories of the scope.
func (s *Store) SetHistory(ctx context.Context, scope, conversation string, ids []string) (err error) {
	if err := check.Conversation(scope, conversation); err != nil {
		return err
	}
	ids = slices.DeleteFunc(slices.Clone(ids), state.IsID) // an action stays with its request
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
