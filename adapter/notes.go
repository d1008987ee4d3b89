package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
)

// Notes implements api.Notes.
func (m *Monitor) Notes(ctx context.Context, q api.NoteQuery) ([]api.Note, error) {
	return classified(m.notes.List(ctx, q))
}

// Unnoted implements api.Notes.
func (m *Monitor) Unnoted(ctx context.Context, scope string, limit int) ([]api.Memory, error) {
	return classified(m.notes.Unnoted(ctx, scope, limit))
}

// TakeNotes implements api.Notes.
func (m *Monitor) TakeNotes(ctx context.Context, message string, notes []api.NewNote) ([]api.Note, error) {
	notes, err := m.embedder.Notes(ctx, notes)
	if err != nil {
		return nil, check.Classify(err)
	}
	return classified(m.notes.Take(ctx, message, notes))
}

// CorrectNote implements api.Notes.
func (m *Monitor) CorrectNote(ctx context.Context, c api.Correction) (api.Note, error) {
	c, err := m.embedder.Correction(ctx, c)
	if err != nil {
		return api.Note{}, check.Classify(err)
	}
	return classified(m.notes.Correct(ctx, c))
}

// DeleteNote implements api.Notes.
func (m *Monitor) DeleteNote(ctx context.Context, note string) error {
	return check.Classify(m.notes.Delete(ctx, note))
}
