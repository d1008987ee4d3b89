package points

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// Put writes the points of drafts, unless writing their labels failed with err, and returns their IDs.
func (s *Store) Put(ctx context.Context, drafts []*label.Draft, err error) ([]string, error) {
	if len(drafts) == 0 {
		return nil, err
	}
	points, ids := make([]backend.Point, len(drafts)), make([]string, len(drafts))
	for i, d := range drafts {
		points[i], ids[i] = d.Point, d.PointID
	}
	if err == nil {
		err = s.Backend.Put(ctx, points)
	}
	if err != nil {
		if drafts[0].Record != nil {
			s.withdraw(ctx, drafts[0].Scope, ids)
		}
		return nil, err
	}
	return ids, s.deleteErased(ctx, ids, drafts[0].Record.Pos)
}

// deleteErased deletes the points that an erasure passed between their labels, from pos on, and their writing.
func (s *Store) deleteErased(ctx context.Context, ids []string, pos int64) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil || !snap.Revocations.Epoch.Since(pos) {
		return err
	}
	states, err := snap.Points(ids)
	if err != nil {
		return err
	}
	var gone []string
	for i, stored := range states {
		if stored.Gone {
			gone = append(gone, ids[i])
		}
	}
	if len(gone) == 0 {
		return nil
	}
	return s.Backend.Delete(ctx, gone)
}

// withdraw retires whichever labels of a failed write were stored, or their missing
// points would taint a conversation and fail Verify.
func (s *Store) withdraw(ctx context.Context, scope string, ids []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CleanupTime)
	defer cancel()
	err := s.State.Update(ctx, func(b *state.Batch) error {
		states, err := b.Points(ids)
		b.Retire(scope, slices.DeleteFunc(states, func(p state.Stored) bool { return p.Record == nil || p.Gone }))
		return err
	})
	if err != nil {
		s.Logger.Warn().Err(err).Msg("the labels of a failed write may stand without their points")
	}
}
