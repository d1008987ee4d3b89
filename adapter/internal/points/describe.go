package points

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Describe returns records as users see them, a memory with its checked text.
func (s *Store) Describe(ctx context.Context, snap *state.Snapshot, records []*ledger.Record) ([]api.Entry, error) {
	states, err := snap.PointsOf(records)
	if err != nil {
		return nil, err
	}
	memories, err := s.Fetch(ctx, snap, state.Reader{}, states)
	if err != nil {
		return nil, err
	}
	byID := map[string]label.Checked{}
	for _, f := range memories {
		byID[f.ID] = f
	}
	entries := make([]api.Entry, len(records))
	for i, r := range records {
		entries[i] = snap.Describe(r)
		f := byID[entries[i].Memory]
		if entries[i].Text = f.Text; f.Status == api.Rewritten || f.Status == api.Missing {
			entries[i].Label.Trust, entries[i].Reason = f.Label.Trust, "the point is "+string(f.Status)
			entries[i].Status = f.Status
		}
	}
	return entries, nil
}
