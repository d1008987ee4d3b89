package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Forget erases a memory or a scope, and what was made from it. Points go before the records
// that name them, so that after any failure forgetting again finishes the job.
func (s *Service) Forget(ctx context.Context, q api.Erasure) (_ api.Impact, err error) {
	if check.Blank(q.Memory) == check.Blank(q.Scope) {
		return api.Impact{}, check.Invalid("name exactly one of a memory and a scope")
	}
	if err := check.Actor(q.By, q.DryRun); err != nil {
		return api.Impact{}, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return api.Impact{}, err
	}
	whole := s.State.Keys.Scope(q.Scope)
	reached := state.DescendantsWhere(whole, 0, func(r *ledger.Record) bool { return r.Scope == whole })
	if !check.Blank(q.Memory) {
		root, err := snap.Find(q.Memory)
		if err != nil {
			return api.Impact{}, err
		}
		if root.Kind != ledger.Memory {
			return api.Impact{}, check.Invalid("%s is a %s and not a memory; revoke it instead", q.Memory, root.Kind)
		}
		reached = state.DescendantsOf(root)
	}
	if err := reached.Extend(ctx, snap); err != nil {
		return api.Impact{}, err
	}
	if len(reached.Records) == 0 {
		return api.Impact{}, check.NotFound("scope", q.Scope)
	}
	doomed := func() []*ledger.Record {
		return slices.DeleteFunc(slices.Clone(reached.Records), func(r *ledger.Record) bool { return r.Erased || r.Scope != whole && !holdsText(r) })
	}
	if q.DryRun {
		return snap.Impact(doomed())
	}
	if err := s.deletePoints(ctx, doomed()); err != nil {
		return api.Impact{}, err
	}

	var impact api.Impact
	var erased []*ledger.Record
	err = s.State.Update(ctx, func(b *state.Batch) (err error) {
		if err := reached.Extend(ctx, b.Snapshot); err != nil {
			return err
		}
		erased = doomed()
		impact, err = b.Impact(erased)
		for some := range slices.Chunk(erased, 4096) {
			impact.ID = state.ID(b.Erase(state.Positions(some), q.By).Pos)
		}
		return err
	})
	if err != nil {
		return api.Impact{}, err
	}
	s.Logger.Info().Str("record", impact.ID).Int("erased", len(erased)).Msg("forgotten")
	// Again, for points that were on their way to the store during the first deletion.
	return impact, errors.Join(s.deletePoints(ctx, erased), s.State.Log.Scrub(ctx), s.reshelve(ctx, reached))
}

// holdsText reports whether a derived record can repeat what it was made from.
// A tool's facts and the steps of an approval cannot.
func holdsText(r *ledger.Record) bool {
	switch r.Kind {
	case ledger.Memory, ledger.Verdict, ledger.Hold:
		return true
	case ledger.Fact:
		return r.Trust == provenance.UserConfirmed
	}
	return r.Kind == ledger.Source && state.OriginOf(r).Step != provenance.StepResult
}

func (s *Service) deletePoints(ctx context.Context, records []*ledger.Record) error {
	var ids []string
	for _, r := range records {
		if r.Kind == ledger.Memory {
			ids = append(ids, state.MemoryOf(r).PointID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return s.Backend.Delete(ctx, ids)
}
