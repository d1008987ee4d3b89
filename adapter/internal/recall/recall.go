// Package recall reads memories for a model or a person: by similarity, as a conversation, or as a list.
// Whatever it returns has been checked against the ledger.
package recall

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// A Service reads one store.
type Service struct {
	*points.Store
	Reranker api.Reranker // nil if there is none

	indexes indexes
}

// History returns a conversation's last messages, oldest first; all of them if last is 0.
func (s *Service) History(ctx context.Context, snap *state.Snapshot, who state.Reader, last int) ([]label.Checked, error) {
	records, err := snap.Messages(who.Scope, who.Conversation, last)
	if err != nil {
		return nil, err
	}
	states, err := snap.PointsOf(records)
	if err != nil {
		return nil, err
	}
	return s.Fetch(ctx, snap, who, slices.DeleteFunc(states, func(p state.Stored) bool { return p.Revoked }))
}
