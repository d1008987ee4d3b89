package points

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/internal/ledger"
)

// backfillPage is how many memories Backfill hands out at a time.
const backfillPage = 64

// A backlog spares each page of a long backfill a walk through the rest.
type backlog struct {
	mu      sync.Mutex
	waiting []int64 // positions, oldest first
}

// Backfill stores vectors in place of placeholders, and returns the next memories that have one.
func (s *Store) Backfill(ctx context.Context, done []api.Embedding) ([]api.Memory, error) {
	if len(done) > api.MaxBatch {
		return nil, fmt.Errorf("%w: %d vectors in one call; the most is %d", api.ErrTooLarge, len(done), api.MaxBatch)
	}
	finished, err := s.setVectors(ctx, done)
	if err != nil {
		return nil, err
	}
	s.backlog.mu.Lock()
	defer s.backlog.mu.Unlock()
	for {
		snap, err := s.State.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		if len(s.backlog.waiting) == 0 {
			if s.backlog.waiting, err = snap.Unembedded(); err != nil || len(s.backlog.waiting) == 0 {
				return nil, err
			}
		}
		page := s.backlog.waiting[:min(len(s.backlog.waiting), backfillPage)]
		next, err := s.stillWaiting(ctx, snap, page, finished)
		if err != nil || len(next) > 0 && len(finished) == 0 {
			return label.Memories(next), err
		}
		// The mark passes all that comes before the first one still waiting.
		passed := len(page)
		if len(next) > 0 {
			passed = slices.Index(page, next[0].Record.Pos)
		}
		if passed == 0 {
			return label.Memories(next), nil
		}
		err = s.State.Update(ctx, func(b *state.Batch) error {
			b.MarkEmbedded(page[passed-1])
			return nil
		})
		if err != nil {
			return nil, err
		}
		s.backlog.waiting = s.backlog.waiting[passed:]
	}
}

// stillWaiting returns the memories at some positions, without those that are finished, gone or missing.
func (s *Store) stillWaiting(ctx context.Context, snap *state.Snapshot, positions []int64, finished map[string]bool) ([]label.Checked, error) {
	records, err := snap.GetAll(positions)
	if err != nil {
		return nil, err
	}
	states, err := snap.PointsOf(records)
	if err != nil {
		return nil, err
	}
	states = slices.DeleteFunc(states, func(p state.Stored) bool { return finished[p.Memory().PointID] })
	memories, err := s.Fetch(ctx, snap, state.Reader{}, states)
	return slices.DeleteFunc(memories, func(c label.Checked) bool { return c.Status == api.Missing }), err
}

// setVectors puts points again with their vectors, and returns the IDs that it has dealt with.
func (s *Store) setVectors(ctx context.Context, done []api.Embedding) (map[string]bool, error) {
	finished, vectors := map[string]bool{}, map[string][]float32{}
	for _, e := range done {
		if finished[e.Memory] = true; len(e.Vector) == 0 {
			continue
		}
		if err := embedding.Check(e.Vector, s.Dimensions); err != nil {
			return nil, err
		}
		vectors[e.Memory] = e.Vector
	}
	if len(vectors) == 0 {
		return finished, nil
	}
	points, err := s.Backend.Get(ctx, slices.Collect(maps.Keys(vectors)), false)
	if err != nil {
		return nil, err
	}
	for i := range points {
		points[i].Vector = vectors[points[i].ID]
	}
	err = s.Backend.Put(ctx, points)

	// An erasure or a revocation between the Get and the Put must not be undone, even if the caller has given up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CleanupTime)
	defer cancel()
	return finished, errors.Join(err, s.followLedger(ctx, points))
}

// followLedger deletes those of some points that are gone, and moves those that are on the wrong shelf.
func (s *Store) followLedger(ctx context.Context, points []backend.Point) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	states, err := snap.Points(IDs(points))
	if err != nil {
		return err
	}
	var gone []string
	var misplaced []*ledger.Record
	for i, stored := range states {
		if stored.Gone {
			gone = append(gone, points[i].ID)
		} else if stored.Record != nil && label.ShelfOf(stored) != points[i].Shelf {
			misplaced = append(misplaced, stored.Record)
		}
	}
	return errors.Join(s.Delete(ctx, gone), s.Reshelve(ctx, misplaced))
}
