package notes

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// Correct replaces a current note by a person's words.
func (s *Service) Correct(ctx context.Context, c api.Correction) (api.Note, error) {
	if err := check.Required("who corrects it", c.By); err != nil {
		return api.Note{}, err
	}
	items, err := s.prepare([]api.NewNote{{Text: c.Text, Vector: c.Vector}})
	if err != nil {
		return api.Note{}, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return api.Note{}, err
	}
	old, err := find(snap, c.Note)
	if err != nil {
		return api.Note{}, err
	}
	d := label.BindCorrection(snap.Keys, old.Record, label.NewPoint(old.Memory().Scope, items[0]), c.By)
	d.Replaces = withPredecessors(old.Record)
	notes, err := s.write(ctx, []*label.Draft{d}, func(b *state.Batch) error {
		if now, err := find(b.Snapshot, c.Note); err != nil {
			return err
		} else if !now.Live() {
			return check.Invalid("the note was replaced or revoked; correct the current one")
		}
		return appendNote(b, d)
	})
	if err != nil {
		return api.Note{}, err
	}
	return notes[0], nil
}

// Delete deletes a note and those that it replaced. The ledger goes first, so that a point which
// the store fails to delete is already out of use; deleting again finishes the job.
func (s *Service) Delete(ctx context.Context, id string) error {
	var ids []string
	err := s.State.Update(ctx, func(b *state.Batch) error {
		stored, err := b.Point(id)
		if err != nil {
			return err
		}
		if stored.Record == nil || !state.IsNote(stored.Record) {
			return check.NotFound("note", id)
		}
		all, err := b.GetAll(withPredecessors(stored.Record))
		if err != nil {
			return err
		}
		ids = state.PointIDs(all)
		states, err := b.PointsOf(all)
		b.Retire(stored.Memory().Scope, states)
		return err
	})
	if err != nil {
		return err
	}
	return s.Backend.Delete(ctx, ids)
}
