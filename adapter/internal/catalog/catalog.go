// Package catalog answers an operator's questions from an index of the whole ledger, which it
// keeps in memory. The index only picks records: what is returned is read and checked as usual.
package catalog

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/colorfast/colorfast/adapter/internal/approvals"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// A Service catalogues one ledger. It reads nothing until it is first asked.
type Service struct {
	*points.Store
	approvals *approvals.Service

	lock  *semaphore.Weighted
	index *index
}

// New returns a Service over a store and its held calls.
func New(store *points.Store, held *approvals.Service) *Service {
	return &Service{Store: store, approvals: held, lock: semaphore.NewWeighted(1), index: newIndex()}
}

// read brings the index up to a new snapshot, and calls f, which has it to itself.
// If it is cut short, the next call goes on from there.
func (s *Service) read(ctx context.Context, f func(*index, *state.Snapshot) error) error {
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.lock.Release(1)
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	x, report := s.index, progress.Of(ctx)
	for r, err := range snap.Scan(int64(len(x.rows)), false) {
		if err != nil {
			return err
		}
		if x.add(snap, r); r.Pos%(8*state.PageSize) == 0 {
			report(r.Pos, snap.Size())
		}
	}
	x.markRevoked(snap.Revocations)
	return f(x, snap)
}
