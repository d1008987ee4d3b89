package points

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Endorse writes a user-confirmed copy of a memory, which takes the original's place in recall.
func (s *Store) Endorse(ctx context.Context, id, by string) (_ api.Memory, err error) {
	if err := check.Required("who endorses", by); err != nil {
		return api.Memory{}, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return api.Memory{}, err
	}
	original, err := snap.FindKind(ledger.Memory, "memory", id)
	if err != nil {
		return api.Memory{}, err
	}
	if state.IsNote(original) {
		return api.Memory{}, check.Invalid("a note is not endorsed; correct it instead")
	}
	memory := state.MemoryOf(original)
	points, err := s.Backend.Get(ctx, []string{memory.PointID}, true)
	if err != nil {
		return api.Memory{}, err
	}
	if len(points) != 1 || !label.Intact(snap.Keys, original, &points[0]) {
		return api.Memory{}, check.Invalid("the memory is missing or was rewritten, so it may not be the text that was read; store the text anew")
	}
	p := points[0]
	if p.Metadata, err = check.Canonical(p.Metadata); err != nil {
		return api.Memory{}, err
	}
	copied := label.NewPoint(memory.Scope, api.Item{Text: p.Text, Metadata: p.Metadata, Vector: p.Vector})
	d := label.Bind(snap.Keys, copied, "", "", api.Channel{Source: "approval:" + by, Trust: provenance.UserConfirmed}, provenance.StepEndorsed)
	d.EndorsedBy, d.Parents = by, []*ledger.Record{original}
	d.Originate(snap.Keys, label.Named(p.Text, d.Trust))
	err = s.Write(ctx, []backend.Point{d.ToPut()}, s.State.Update, func(b *state.Batch) ([]*label.Draft, error) {
		if now, err := b.PointOf(original); err != nil {
			return nil, err
		} else if now.Gone || now.Revoked {
			return nil, check.Invalid("the memory was cleared, forgotten or revoked")
		}
		d.Append(b)
		return []*label.Draft{d}, nil
	})
	if err != nil {
		return api.Memory{}, err
	}
	return label.Check(snap, state.Reader{}, state.Stored{Record: d.Record}, &d.Point).Memory, s.Replace(ctx, d.Parents, d.Record)
}
