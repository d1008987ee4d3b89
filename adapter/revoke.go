package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Revoke implements api.Audit.
func (m *Monitor) Revoke(ctx context.Context, q api.Revocation) (_ api.Impact, err error) {
	defer classifyInto(&err)
	if err := checkRevocation(q); err != nil {
		return api.Impact{}, err
	}
	v, err := m.view(ctx)
	if err != nil {
		return api.Impact{}, err
	}
	terms := ledger.Detail{Source: q.Source, Domain: q.Domain, Since: microsOf(q.Since), Expires: microsOf(q.Until), By: q.By, Reason: q.Reason}
	if q.Scope != "" {
		terms.Digest = m.keys.scope(q.Scope)
	}
	w := &reach{seed: func(r *ledger.Record) bool { return matches(&terms, r) }, scope: terms.Digest}
	if q.ID != "" {
		root, err := v.find(q.ID)
		switch {
		case err != nil:
			return api.Impact{}, err
		case !slices.Contains([]ledger.Kind{ledger.Memory, ledger.Source, ledger.Fact, ledger.Verdict, ledger.Hold, ledger.Approve}, root.Kind):
			return api.Impact{}, invalid("a record of kind %s cannot be revoked", root.Kind)
		case q.Scope != "" && root.Scope != terms.Digest:
			return api.Impact{}, notFound("in that scope, memory or record", q.ID)
		}
		if w = v.reachOf(root); root.Kind == ledger.Fact && !root.Erased {
			terms.Names = []ledger.Key{root.Detail.Digest}
			w.next, w.seed = 0, func(r *ledger.Record) bool { return r.Pos == root.Pos || matches(&terms, r) }
		}
	}

	var impact api.Impact
	survey := func(v *view) (err error) {
		if err := w.extend(ctx, v); err != nil {
			return err
		}
		impact, err = v.impact(w.records)
		for _, action := range w.actions {
			impact.Actions = append(impact.Actions, v.describe(action))
		}
		return err
	}
	// The long pass holds no lock. The second is inside the transaction, so nothing slips between.
	if err := survey(v); err != nil || q.DryRun {
		return impact, err
	}
	err = m.update(ctx, func(b *batch) error {
		if b.Size() > w.next {
			if err := survey(b.view); err != nil {
				return err
			}
		}
		impact.ID = recordID(b.control(ledger.Revoke, terms, positionsOf(w.records)).Pos)
		return nil
	})
	if err != nil {
		return api.Impact{}, err
	}
	m.config.Logger.Info().Str("record", impact.ID).Int("reached", len(w.records)).Msg("revoked")
	if err := m.settle(ctx, w); err != nil {
		return impact, fmt.Errorf("revocation %s is in force, but the store's search hints are stale; revoke again to mend them: %w", impact.ID, err)
	}
	return impact, nil
}

func checkRevocation(q api.Revocation) error {
	switch {
	case len(slices.DeleteFunc([]string{q.ID, q.Source, q.Domain}, blank)) != 1:
		return invalid("name exactly one of a memory or record, a source, and a domain")
	case q.ID != "" && (!q.Since.IsZero() || !q.Until.IsZero()):
		return invalid("a time range goes with a source or a domain")
	case !q.Until.IsZero() && !q.Since.Before(q.Until):
		return invalid("the time range is empty")
	}
	return errors.Join(checkActor(q.By, q.DryRun), checkName("the source", q.Source), checkName("the domain", q.Domain),
		checkName("the scope", q.Scope), checkText("the reason", q.Reason, 8*api.MaxName))
}

func checkActor(by string, dryRun bool) error {
	if dryRun {
		return nil
	}
	return requireName("who does it", by)
}

func positionsOf(records []*ledger.Record) []int64 {
	positions := make([]int64, len(records))
	for i, r := range records {
		positions[i] = r.Pos
	}
	return positions
}

// control appends a revocation, a lift or an erasure. It belongs to no scope, so that it is never erased.
func (b *batch) control(kind ledger.Kind, d ledger.Detail, targets []int64) *ledger.Record {
	r := &ledger.Record{Kind: kind, Targets: targets, Keys: []ledger.Key{b.keys.control}, Detail: d}
	if kind != ledger.Erase {
		r.Keys = append(r.Keys, b.keys.revocations)
	}
	return b.add(r)
}

// Lift implements api.Audit. Lifting twice writes nothing more, and mends the store's hints.
func (m *Monitor) Lift(ctx context.Context, id, by string) (err error) {
	defer classifyInto(&err)
	if err := checkActor(by, false); err != nil {
		return err
	}
	var revocation *ledger.Record
	err = m.update(ctx, func(b *batch) (err error) {
		if revocation, err = b.findKind(ledger.Revoke, "revocation", id); err == nil && b.rules.active[revocation.Pos] {
			b.control(ledger.Lift, ledger.Detail{By: by}, []int64{revocation.Pos})
		}
		return err
	})
	if err != nil {
		return err
	}
	w := &reach{next: slices.Min(append([]int64{revocation.Pos}, revocation.Targets...)), seed: func(r *ledger.Record) bool {
		_, listed := slices.BinarySearch(revocation.Targets, r.Pos)
		return listed || matches(&revocation.Detail, r)
	}}
	v, err := m.view(ctx)
	if err == nil {
		err = w.extend(ctx, v)
	}
	if err == nil {
		err = m.settle(ctx, w)
	}
	if err != nil {
		return fmt.Errorf("the revocation is lifted, but its memories are not yet back in recall; lift it again: %w", err)
	}
	return nil
}
