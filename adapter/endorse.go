package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Endorse implements api.Approvals. The copy takes the original's place in recall.
func (m *Monitor) Endorse(ctx context.Context, id, by string) (_ api.Memory, err error) {
	defer classifyInto(&err)
	if err := requireName("who endorses", by); err != nil {
		return api.Memory{}, err
	}
	v, err := m.view(ctx)
	if err != nil {
		return api.Memory{}, err
	}
	original, err := v.findKind(ledger.Memory, "memory", id)
	if err != nil {
		return api.Memory{}, err
	}
	points, err := m.backend.Get(ctx, []string{original.Detail.Point}, true)
	if err != nil {
		return api.Memory{}, err
	}
	if len(points) != 1 || !v.intact(original, points[0].Text, points[0].Metadata) {
		return api.Memory{}, invalid("the memory is missing or was rewritten, so it may not be the text that was read; store the text anew")
	}
	p := points[0]
	if p.Metadata, err = canonicalize(p.Metadata); err != nil {
		return api.Memory{}, err
	}
	d := m.draft(original.Detail.Scope, "", api.Item{Text: p.Text, Metadata: p.Metadata, Vector: p.Vector},
		api.Channel{Source: "approval:" + by, Trust: provenance.UserConfirmed}, provenance.StepEndorsed)
	d.record.Detail.By, d.parents = by, []*ledger.Record{original}
	d.originate(m, prose.Lasting(p.Text))
	err = m.update(ctx, func(b *batch) error {
		if s, err := b.storedAs(original); err != nil {
			return err
		} else if s.gone || s.revoked {
			return invalid("the memory was cleared, forgotten or revoked")
		}
		b.label(d)
		return nil
	})
	if _, err := m.put(ctx, []*draft{d}, err); err != nil {
		return api.Memory{}, err
	}
	return v.check(ctx, reader{}, stored{Record: d.record}, &d.point).Memory, m.replace(ctx, d.parents, d.record)
}
