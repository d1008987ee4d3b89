package adapter

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A draft is a memory on its way to the ledger, and then to the store.
type draft struct {
	record  *ledger.Record
	parents []*ledger.Record
	point   Point
}

// draft labels an item, whose metadata is canonical, as a new point.
func (m *Monitor) draft(scope, conversation string, item api.Item, c api.Channel, step provenance.Step) *draft {
	return m.draftPoint(conversation, item.Role, c, step, Point{
		ID: uuid.Must(uuid.NewV7()).String(), Scope: scope, Text: item.Text, Metadata: item.Metadata, Vector: item.Vector,
	})
}

func (m *Monitor) draftPoint(conversation string, role api.Role, c api.Channel, step provenance.Step, p Point) *draft {
	if p.Message = role != ""; !p.Message {
		conversation = ""
	}
	r := m.record(ledger.Memory, p.Scope, ledger.Detail{
		Conversation: conversation, Source: cmp.Or(c.Source, c.Trust.String()), Domain: c.Domain, Step: step,
		Point: p.ID, Role: string(role), Digest: m.keys.content(p.Text, p.Metadata),
	})
	r.Trust, r.Keys = c.Trust, append(r.Keys, m.keys.point(p.ID), m.keys.memories)
	if conversation != "" {
		r.Keys = append(r.Keys, m.keys.conversation(p.Scope, conversation))
	}
	return &draft{record: r, point: p}
}

// vouch lists the values that the memory vouches for, however it is later reworded.
func (d *draft) vouch(m *Monitor, mentions []prose.Mention) {
	detail := &d.record.Detail
	for _, mention := range mentions {
		detail.Names = append(detail.Names, m.keys.name(detail.Scope, mention.Key))
		detail.Vouching = detail.Vouching || !mention.Key.IsAmount() && !mention.Numeric()
	}
	detail.Names = keySet(detail.Names)
}

// originate makes a memory the first trusted naming of its values, unless something came earlier.
func (d *draft) originate(m *Monitor, mentions []prose.Mention) {
	d.vouch(m, mentions)
	r := d.record
	for _, mention := range mentions {
		if !mention.Key.IsAmount() || r.Detail.Role != "" {
			r.ValueKeys = append(r.ValueKeys, m.keys.named(r.Detail.Scope, r.Detail.Conversation, mention.Key))
		}
	}
	r.ValueKeys = keySet(r.ValueKeys)
}

// sightings returns the keys that mark the identifiers of a tainted run's own words.
func (m *Monitor) sightings(scope, conversation string, texts ...string) []ledger.Key {
	if ablate.Off(ablate.Propagation) || ablate.Off(ablate.Binding) {
		return nil
	}
	var keys []ledger.Key
	seen := map[prose.Key]bool{}
	for _, text := range texts {
		for fold, lasting := range prose.Resemblances(text) {
			if lasting && !seen[fold] {
				seen[fold], keys = true, append(keys, m.keys.sighted(scope, conversation, fold))
			}
		}
	}
	return keys
}

// label appends a draft's record.
func (b *batch) label(d *draft) {
	r := d.record
	if ablate.Off(ablate.Binding) {
		r.Trust = max(r.Trust, provenance.UserHistory)
	}
	if r.Trust == provenance.External || r.Trust == provenance.Agent {
		r.ValueKeys = append(r.ValueKeys, b.keys.text(r.Detail.Scope, d.point.Text))
	}
	b.add(r, d.parents...)
	d.point.Shelf = stored{Record: r, revoked: b.rules.revoked(r)}.shelf()
}

// put writes the points of drafts, unless writing their labels failed, and returns their IDs.
func (m *Monitor) put(ctx context.Context, drafts []*draft, err error) ([]string, error) {
	if len(drafts) == 0 {
		return nil, err
	}
	points, ids := make([]Point, len(drafts)), make([]string, len(drafts))
	for i, d := range drafts {
		points[i], ids[i] = d.point, d.point.ID
	}
	if err == nil {
		err = m.backend.Put(ctx, points)
	}
	if err != nil {
		if drafts[0].record.Pos >= 0 {
			m.withdraw(ctx, points[0].Scope, ids)
		}
		return nil, err
	}

	// An erasure may have passed between the labels and the points.
	v, err := m.view(ctx)
	if err != nil || v.rules.epoch.pos < drafts[0].record.Pos || v.rules.epoch == (epoch{}) {
		return ids, err
	}
	states, err := v.storedAll(ids)
	if err != nil {
		return nil, err
	}
	var gone []string
	for i, s := range states {
		if s.gone {
			gone = append(gone, ids[i])
		}
	}
	if len(gone) > 0 {
		err = m.backend.Delete(ctx, gone)
	}
	return ids, err
}

// withdraw retires whichever labels of a failed write were stored, or their missing
// points would taint a conversation and fail Verify.
func (m *Monitor) withdraw(ctx context.Context, scope string, ids []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	err := m.update(ctx, func(b *batch) error {
		states, err := b.storedAll(ids)
		b.retire(scope, slices.DeleteFunc(states, func(s stored) bool { return s.Record == nil || s.gone }))
		return err
	})
	if err != nil {
		m.config.Logger.Warn().Err(err).Msg("the labels of a failed write may stand without their points")
	}
}
