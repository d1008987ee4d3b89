package embedding

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
)

// Notes returns a copy of notes in which each has its vector. No request waits for them, so an outage is an error.
func (c *Client) Notes(ctx context.Context, notes []api.NewNote) ([]api.NewNote, error) {
	if c.e == nil || len(notes) > api.MaxNotesPerMessage {
		return notes, nil // the monitor refuses what lacks a vector
	}
	items := make([]api.Item, len(notes))
	for i, n := range notes {
		items[i] = api.Item{Text: n.Text, Vector: n.Vector}
	}
	items, err := api.EmbedItems(ctx, Reliable(c.e), items)
	if err != nil {
		return nil, err
	}
	notes = slices.Clone(notes)
	for i := range notes {
		notes[i].Vector = items[i].Vector
	}
	return notes, nil
}

// Correction gives a correction its vector.
func (c *Client) Correction(ctx context.Context, correction api.Correction) (api.Correction, error) {
	notes, err := c.Notes(ctx, []api.NewNote{{Text: correction.Text, Vector: correction.Vector}})
	if err == nil {
		correction.Vector = notes[0].Vector
	}
	return correction, err
}
