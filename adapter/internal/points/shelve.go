package points

import (
	"context"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Reshelve brings the store's hints in line with the ledger.
func (s *Store) Reshelve(ctx context.Context, records []*ledger.Record) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	states, err := snap.PointsOf(records)
	if err != nil {
		return err
	}
	type place struct {
		scope string
		shelf backend.Shelf
	}
	places := map[place][]string{}
	for _, stored := range states {
		m := stored.Memory()
		at := place{m.Scope, label.ShelfOf(stored)}
		places[at] = append(places[at], m.PointID)
	}
	for at, ids := range places {
		if err := s.Backend.Shelve(ctx, ids, at.scope, at.shelf); err != nil {
			return err
		}
	}
	return nil
}

// Replace takes originals out of recall, once what stands for them is durable.
func (s *Store) Replace(ctx context.Context, originals []*ledger.Record, by *ledger.Record) error {
	err := s.State.Update(ctx, func(b *state.Batch) error {
		states, err := b.PointsOf(originals)
		b.Retire(state.MemoryOf(by).Scope, states, by)
		return err
	})
	if err != nil {
		return err
	}
	return s.Reshelve(ctx, originals)
}
