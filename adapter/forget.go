package adapter

import (
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Forget implements api.Audit. Points go before the records that name them, so
// that after any failure forgetting again finishes the job.
func (m *Monitor) Forget(ctx context.Context, q api.Erasure) (_ api.Impact, err error) {
	defer classifyInto(&err)
	if blank(q.Memory) == blank(q.Scope) {
		return api.Impact{}, invalid("name exactly one of a memory and a scope")
	}
	if err := checkActor(q.By, q.DryRun); err != nil {
		return api.Impact{}, err
	}
	v, err := m.view(ctx)
	if err != nil {
		return api.Impact{}, err
	}
	whole := m.keys.scope(q.Scope)
	w := &reach{seed: func(r *ledger.Record) bool { return r.Scope == whole }, scope: whole}
	if !blank(q.Memory) {
		root, err := v.find(q.Memory)
		if err != nil {
			return api.Impact{}, err
		}
		if root.Kind != ledger.Memory {
			return api.Impact{}, invalid("%s is a %s and not a memory; revoke it instead", q.Memory, root.Kind)
		}
		w = v.reachOf(root)
	}
	if err := w.extend(ctx, v); err != nil {
		return api.Impact{}, err
	}
	if len(w.records) == 0 {
		return api.Impact{}, notFound("scope", q.Scope)
	}
	doomed := func() []*ledger.Record {
		return slices.DeleteFunc(slices.Clone(w.records), func(r *ledger.Record) bool { return r.Erased || r.Scope != whole && !holdsText(r) })
	}
	if q.DryRun {
		return v.impact(doomed())
	}
	if err := m.deletePoints(ctx, doomed()); err != nil {
		return api.Impact{}, err
	}

	var impact api.Impact
	var erased []*ledger.Record
	err = m.update(ctx, func(b *batch) (err error) {
		if err := w.extend(ctx, b.view); err != nil {
			return err
		}
		erased = doomed()
		impact, err = b.impact(erased)
		for some := range slices.Chunk(erased, 4096) {
			impact.ID = recordID(b.control(ledger.Erase, ledger.Detail{By: q.By}, positionsOf(some)).Pos)
		}
		return err
	})
	if err != nil {
		return api.Impact{}, err
	}
	m.config.Logger.Info().Str("record", impact.ID).Int("erased", len(erased)).Msg("forgotten")
	// Again, for points that were on their way to the store during the first deletion.
	return impact, errors.Join(m.deletePoints(ctx, erased), m.ledger.Scrub(ctx), m.settle(ctx, w))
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
	return r.Kind == ledger.Source && r.Detail.Step != provenance.StepResult
}

func (m *Monitor) deletePoints(ctx context.Context, records []*ledger.Record) error {
	var ids []string
	for _, r := range records {
		if r.Kind == ledger.Memory {
			ids = append(ids, r.Detail.Point)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return m.backend.Delete(ctx, ids)
}
