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

// An erasure is one call of Forget.
type erasure struct {
	scope   string     // of what it names
	whole   ledger.Key // that scope's key if all of it goes, and else zero
	reached *state.Descendants
}

// records returns those of the reached records that are still to erase, oldest first.
func (e *erasure) records() []*ledger.Record {
	return slices.DeleteFunc(slices.Clone(e.reached.Records), func(r *ledger.Record) bool {
		return r.Erased || r.Scope != e.whole && !holdsText(r)
	})
}

// Forget erases a memory or a scope, and what was made from it. Points go before the records
// that name them, so that after any failure forgetting again finishes the job.
func (s *Service) Forget(ctx context.Context, q api.Erasure) (api.Impact, error) {
	if !q.Before.IsZero() {
		return s.expire(ctx, q)
	}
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
	e, err := newErasure(snap, q)
	if err != nil {
		return api.Impact{}, err
	}
	if err := e.reached.Extend(ctx, snap); err != nil {
		return api.Impact{}, err
	}
	var strays []string
	if !check.Blank(q.Scope) {
		if strays, err = s.Strays(ctx, q.Scope); err != nil {
			return api.Impact{}, err
		}
	}
	if len(e.reached.Records)+len(strays) == 0 {
		return api.Impact{}, check.NotFound("scope", q.Scope)
	}
	first := e.records()
	impact, err := snap.Impact(first)
	impact.Memories = append(impact.Memories, strays...)
	if err != nil || q.DryRun {
		return impact, err
	}
	if err := s.retire(ctx, first); err != nil {
		return api.Impact{}, err
	}
	if err := s.Delete(ctx, append(state.PointIDs(first), strays...)); err != nil {
		return api.Impact{}, err
	}

	var later []*ledger.Record // written meanwhile
	err = s.State.Update(ctx, func(b *state.Batch) error {
		if err := e.reached.Extend(ctx, b.Snapshot); err != nil {
			return err
		}
		all := e.records()
		later = all[len(first):]
		more, err := b.Impact(later)
		if err != nil {
			return err
		}
		impact.Memories = append(impact.Memories, more.Memories...)
		impact.Facts = append(impact.Facts, more.Facts...)
		impact.Approvals = append(impact.Approvals, more.Approvals...)
		revocations, err := b.RedactRevocations(e.whole, all, q.By)
		if err != nil {
			return err
		}
		if err := b.MarkWritten(all, e.whole); err != nil {
			return err
		}
		targets := state.SortedSet(state.Positions(append(revocations, all...)))
		if len(targets) == 0 && len(strays) > 0 { // the record tells writes under way to put their points again
			impact.ID = state.ID(b.Erase(nil, q.By).Pos)
		}
		for some := range slices.Chunk(targets, 4096) {
			impact.ID = state.ID(b.Erase(some, q.By).Pos)
		}
		return nil
	})
	if err != nil {
		return api.Impact{}, err
	}
	s.Logger.Info().Str("record", impact.ID).Int("erased", len(first)+len(later)).Msg("forgotten")
	err = errors.Join(s.Delete(ctx, state.PointIDs(later)), s.State.Log.Scrub(ctx), s.reshelve(ctx, e.reached))
	if check.Blank(q.Scope) && e.scope != "" {
		err = errors.Join(err, s.DeleteStrayMessages(ctx, e.scope))
	}
	return impact, err
}

func newErasure(snap *state.Snapshot, q api.Erasure) (*erasure, error) {
	if check.Blank(q.Memory) {
		whole := snap.Keys.Scope(q.Scope)
		return &erasure{q.Scope, whole, state.DescendantsWhere(whole, 0, func(r *ledger.Record) bool { return r.Scope == whole })}, nil
	}
	root, err := snap.Find(q.Memory)
	if err != nil {
		return nil, err
	}
	if root.Kind != ledger.Memory {
		return nil, check.Invalid("%s is a %s and not a memory; revoke it instead", q.Memory, root.Kind)
	}
	// An endorsed copy is the same memory to its user, and its original would come back in its place.
	for state.OriginOf(root).Step == provenance.StepEndorsed {
		if root, err = snap.Get(root.Parents[0]); err != nil {
			return nil, err
		}
	}
	return &erasure{scope: state.OriginOf(root).Scope, reached: state.DescendantsOf(root)}, nil
}

// retire takes memories out of use before their points are deleted, or a run would find them missing and be tainted.
func (s *Service) retire(ctx context.Context, records []*ledger.Record) error {
	for page := range slices.Chunk(records, 4096) {
		err := s.State.Update(ctx, func(b *state.Batch) error {
			states, err := b.PointsOf(page)
			byScope := map[string][]state.Stored{}
			for _, stored := range states {
				scope := stored.Memory().Scope
				byScope[scope] = append(byScope[scope], stored)
			}
			for scope, memories := range byScope {
				b.Retire(scope, memories)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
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
