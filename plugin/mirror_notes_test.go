//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Notes(_ context.Context, q api.NoteQuery) ([]api.Note, error) {
	return filled[[]api.Note](q)
}

func (mirror) Unnoted(_ context.Context, scope string, limit int) ([]api.Memory, error) {
	return filled[[]api.Memory](scope, limit)
}

func (mirror) TakeNotes(_ context.Context, message string, notes []api.NewNote) ([]api.Note, error) {
	return filled[[]api.Note](message, notes)
}

func (mirror) CorrectNote(_ context.Context, c api.Correction) (api.Note, error) {
	return filled[api.Note](c)
}

func (mirror) DeleteNote(_ context.Context, note string) error { return arrived(note) }
