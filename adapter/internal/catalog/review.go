package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/approvals"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// storeWait is how long a review waits for texts. A call can be decided while the store is down.
const storeWait = 2 * time.Second

// Review sets a held call against the user's records as they are now.
func (s *Service) Review(ctx context.Context, d api.Decision) (review api.Review, err error) {
	var snap *state.Snapshot
	var hold state.Hold
	var message int64
	err = s.read(ctx, func(x *index, at *state.Snapshot) error {
		record, err := at.FindKind(ledger.Hold, "held call", d.ID)
		if err != nil {
			return err
		}
		snap = at
		if hold, err = snap.Hold(record); err != nil {
			return err
		}
		if review.Approval, err = snap.Approval(hold); err != nil {
			return err
		}
		review.Together = x.together(pos(record.Pos))
		message, err = x.message(snap, hold, review.Approval.Request)
		return err
	})
	if err != nil {
		return review, err
	}
	review.Decided = hold.DecidedAt.UTC()
	store, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	if review.Request, err = s.request(store, snap, message); err != nil {
		return review, err
	}
	if err := s.dateFindings(ctx, store, &review.Approval, pos(hold.VerdictPos())); err != nil {
		return review, err
	}
	if err := s.compare(ctx, &review); err != nil {
		return review, err
	}
	if d.Remember != "" && hold.State == api.Pending {
		review.Adds, review.Replaces, err = s.approvals.Preview(ctx, d)
		return review, err
	}
	facts, err := approvals.Remembered(snap, hold)
	for _, fact := range facts {
		if !fact.Erased && !snap.Revocations.Revoked(fact) {
			review.Adds = append(review.Adds, state.DescribeFact(fact))
		}
	}
	return review, err
}

// together returns the other held calls of a hold's request.
func (x *index) together(hold pos) (ids []string) {
	for _, p := range x.holds[x.rows[hold].turn] {
		if p != hold && !x.rows[p].is(gone) {
			ids = append(ids, state.ID(int64(p)))
		}
	}
	return ids
}

// message returns the position of the stored request that led to a hold, or -1.
func (x *index) message(snap *state.Snapshot, hold state.Hold, id string) (int64, error) {
	if id != "" {
		stored, err := snap.Point(id)
		if err != nil || stored.Record == nil {
			return -1, err
		}
		return stored.Pos, nil
	}
	verdict, err := snap.Get(hold.VerdictPos())
	if err != nil || state.VerdictOf(verdict).Cause != "" {
		return -1, err
	}
	// The first release kept neither a cause nor the request's ID.
	asked, found := x.request(pos(verdict.Pos))
	for p := pos(verdict.Pos); found && int(p) < len(x.rows); p++ {
		if r := &x.rows[p]; r.is(request) && r.kind == ledger.Memory && slices.Contains(x.parents(p), asked) {
			return int64(p), nil
		}
	}
	return -1, nil
}

// request follows a run back, through its verdicts, to its record of the request. A nested
// run's request, which has parents, was written by a model, so the search goes on past it.
func (x *index) request(p pos) (_ pos, found bool) {
	var earlier []pos
	for _, parent := range slices.Backward(x.parents(p)) {
		switch r := &x.rows[parent]; {
		case r.kind == ledger.Source && r.is(request) && len(x.parents(parent)) == 0:
			return parent, true
		case r.kind == ledger.Verdict:
			earlier = append(earlier, parent)
		}
	}
	if len(earlier) == 0 {
		return 0, false
	}
	return x.request(slices.Max(earlier))
}

func (s *Service) request(store context.Context, snap *state.Snapshot, message int64) (api.Memory, error) {
	if message < 0 {
		return api.Memory{}, nil
	}
	record, err := snap.Get(message)
	if err != nil {
		return api.Memory{}, err
	}
	stored, err := snap.PointOf(record)
	if err != nil || stored.Record == nil || stored.Gone {
		return api.Memory{}, err
	}
	if checked, err := s.Fetch(store, snap, state.Reader{}, []state.Stored{stored}); err == nil {
		return checked[0].Memory, nil
	}
	return api.Memory{ID: stored.Memory().PointID, Label: state.LabelOf(record), Status: api.Missing}, nil
}
