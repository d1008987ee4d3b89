package points

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
)

// Reread settles what memories of ledger format 1 carry, by reading the trusted texts behind them.
// That format lists every value that such a text has, even one that it warns of.
func (s *Store) Reread(ctx context.Context, snap *state.Snapshot, who state.Reader, lists ...[]label.Checked) error {
	var affirmed map[prose.Key]bool
	var behind []*ledger.Record
	for _, list := range lists {
		for i := range list {
			c := &list[i]
			if !c.NeedsRereading(snap.Keys) {
				continue
			}
			originals, err := snap.NamersBehind(c.Record)
			if err != nil {
				return err
			}
			if affirmed == nil {
				affirmed = map[prose.Key]bool{}
			}
			behind, c.Affirmed = append(behind, originals...), affirmed
		}
	}
	if len(behind) == 0 {
		return nil
	}
	slices.SortFunc(behind, func(a, b *ledger.Record) int { return int(a.Pos - b.Pos) })
	stored, err := snap.PointsOf(slices.CompactFunc(behind, func(a, b *ledger.Record) bool { return a.Pos == b.Pos }))
	if err != nil {
		return err
	}
	originals, err := s.Fetch(ctx, snap, who, stored)
	for _, original := range originals {
		if !original.Label.Trust.Vouches() {
			continue
		}
		for _, m := range label.Named(original.Text, original.Label.Trust) {
			affirmed[m.Key] = affirmed[m.Key] || m.Role == prose.Unmarked
		}
	}
	return err
}
