package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Revoke withdraws records, and all that derives from them.
func (s *Service) Revoke(ctx context.Context, q api.Revocation) (_ api.Impact, err error) {
	if err := checkRevocation(q); err != nil {
		return api.Impact{}, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return api.Impact{}, err
	}
	terms := state.Revocation{Source: q.Source, Domain: q.Domain, Since: q.Since, Until: q.Until, By: q.By, Reason: q.Reason}
	if q.Scope != "" {
		terms.ScopeDigest = s.State.Keys.Scope(q.Scope)
	}
	reached := state.DescendantsWhere(terms.ScopeDigest, 0, s.State.Survey(&terms))
	if q.ID != "" {
		root, err := snap.Find(q.ID)
		switch {
		case err != nil:
			return api.Impact{}, err
		case !slices.Contains([]ledger.Kind{ledger.Memory, ledger.Source, ledger.Fact, ledger.Verdict, ledger.Hold, ledger.Approve}, root.Kind):
			return api.Impact{}, check.Invalid("a record of kind %s cannot be revoked", root.Kind)
		case q.Scope != "" && root.Scope != terms.ScopeDigest:
			return api.Impact{}, check.NotFound("in that scope, memory or record", q.ID)
		}
		reached = state.DescendantsOf(root)
		if root.Kind == ledger.Fact && !root.Erased {
			terms.Statements = []ledger.Key{state.FactOf(root).StatementDigest}
			reached = state.DescendantsWhere(root.Scope, 0, func(r *ledger.Record) bool { return r.Pos == root.Pos || terms.Matches(snap.Keys, r) })
		}
	}

	var impact api.Impact
	survey := func(snap *state.Snapshot) (err error) {
		if err := reached.Extend(ctx, snap); err != nil {
			return err
		}
		impact, err = snap.Impact(reached.Records)
		for _, action := range reached.Actions {
			impact.Actions = append(impact.Actions, snap.Describe(action))
		}
		return err
	}
	// The long pass holds no lock. The second is inside the transaction, so nothing slips between.
	if err := survey(snap); err != nil || q.DryRun {
		return impact, err
	}
	err = s.State.Update(ctx, func(b *state.Batch) error {
		if reached.Behind(b.Snapshot) {
			if err := survey(b.Snapshot); err != nil {
				return err
			}
		}
		impact.ID = state.ID(b.Revoke(terms, state.Positions(reached.Records)).Pos)
		return nil
	})
	if err != nil {
		return api.Impact{}, err
	}
	s.Logger.Info().Str("record", impact.ID).Int("reached", len(reached.Records)).Msg("revoked")
	if err := s.reshelve(ctx, reached); err != nil {
		return impact, fmt.Errorf("revocation %s is in force, but the store's search hints are stale; revoke again to mend them: %w", impact.ID, err)
	}
	return impact, nil
}

func checkRevocation(q api.Revocation) error {
	switch {
	case len(slices.DeleteFunc([]string{q.ID, q.Source, q.Domain}, check.Blank)) != 1:
		return check.Invalid("name exactly one of a memory or record, a source, and a domain")
	case q.ID != "" && (!q.Since.IsZero() || !q.Until.IsZero()):
		return check.Invalid("a time range goes with a source or a domain")
	case !q.Until.IsZero() && !q.Since.Before(q.Until):
		return check.Invalid("the time range is empty")
	}
	return errors.Join(check.Actor(q.By, q.DryRun), check.Source(q.Source), check.Name("the domain", q.Domain),
		check.Name("the scope", q.Scope), check.Text("the reason", q.Reason, 8*api.MaxName))
}

// Lift undoes a revocation. Lifting twice writes nothing more, and mends the store's hints.
func (s *Service) Lift(ctx context.Context, id, by string) (err error) {
	if err := check.Actor(by, false); err != nil {
		return err
	}
	var revocation *ledger.Record
	err = s.State.Update(ctx, func(b *state.Batch) (err error) {
		if revocation, err = b.FindKind(ledger.Revoke, "revocation", id); err == nil {
			b.Lift(revocation, by)
		}
		return err
	})
	if err != nil {
		return err
	}
	terms := state.RevocationOf(revocation)
	first := slices.Min(append([]int64{revocation.Pos}, revocation.Targets...))
	reached := state.DescendantsWhere(ledger.Key{}, first, func(r *ledger.Record) bool {
		_, listed := slices.BinarySearch(revocation.Targets, r.Pos)
		return listed || terms.Names(s.State.Keys, r)
	})
	snap, err := s.State.Snapshot(ctx)
	if err == nil {
		err = reached.Extend(ctx, snap)
	}
	if err == nil {
		err = s.reshelve(ctx, reached)
	}
	if err != nil {
		return fmt.Errorf("the revocation is lifted, but its memories are not yet back in recall; lift it again: %w", err)
	}
	return nil
}

// reshelve moves the memories among some descendants, and the originals of their summaries, to their shelves.
func (s *Service) reshelve(ctx context.Context, reached *state.Descendants) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	var positions []int64
	for _, r := range reached.Records {
		if r.Kind == ledger.Retire {
			positions = append(positions, r.Targets...)
		}
	}
	originals, err := snap.GetAll(state.SortedSet(positions))
	if err != nil {
		return err
	}
	return s.Reshelve(ctx, append(originals, reached.Records...))
}
