package points

import (
	"context"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// An Update runs f in one ledger transaction.
type Update func(ctx context.Context, f func(*state.Batch) error) error

// Write stores points of one scope, and then the labels that appendLabels gives them in an update.
//
// A point with no label is shown to nobody. So a write that is cut short anywhere is unseen, and a
// label whose point is missing always means that the store has lost or withheld it.
func (s *Store) Write(ctx context.Context, points []backend.Point, update Update, appendLabels func(*state.Batch) ([]*label.Draft, error)) error {
	var drafts []*label.Draft
	labelling := false
	for try := 1; !labelling; try++ {
		before, err := s.State.Snapshot(ctx)
		if err == nil {
			err = s.Backend.Put(ctx, points)
		}
		if err == nil {
			err = update(ctx, func(b *state.Batch) (err error) {
				// Forgetting a scope deletes its unlabelled points too, so these are put again.
				if b.Revocations.Epoch != before.Revocations.Epoch && try < maxPuts {
					return nil
				}
				labelling = true
				drafts, err = appendLabels(b)
				return err
			})
		}
		if err != nil {
			s.discard(ctx, points, labelling)
			return err
		}
	}
	s.correctShelves(ctx, points, drafts)
	return nil
}

// maxPuts keeps a stream of revocations from holding a write up for ever.
const maxPuts = 4

// IDs returns the IDs of points.
func IDs(points []backend.Point) []string {
	ids := make([]string, len(points))
	for i := range points {
		ids[i] = points[i].ID
	}
	return ids
}

// discard deletes the points of a failed write, unless their labels were stored despite the error.
func (s *Store) discard(ctx context.Context, points []backend.Point, maybeLabelled bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CleanupTime)
	defer cancel()
	var first state.Stored
	var err error
	if maybeLabelled {
		// An update waits for the failed commit to be decided, which a snapshot would not.
		err = s.State.Update(ctx, func(b *state.Batch) (err error) {
			first, err = b.Point(points[0].ID)
			return err
		})
	}
	if err == nil && first.Record == nil {
		err = s.Backend.Delete(ctx, IDs(points))
	}
	if err != nil {
		s.Logger.Warn().Err(err).Msg("a failed write may have left points with no label, which nobody is shown")
	}
}

// correctShelves moves the points whose labels came out otherwise than was expected when they were put.
func (s *Store) correctShelves(ctx context.Context, points []backend.Point, drafts []*label.Draft) {
	var misplaced []*ledger.Record
	for i, d := range drafts {
		if d.Point.Shelf != points[i].Shelf {
			misplaced = append(misplaced, d.Record)
		}
	}
	if len(misplaced) == 0 {
		return
	}
	// The write stands all the same: a shelf only narrows a search.
	if err := s.Reshelve(ctx, misplaced); err != nil {
		s.Logger.Warn().Err(err).Msg("some points are on the wrong shelf")
	}
}
