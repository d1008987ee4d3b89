package recall

import (
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// List returns the memories that a listing selects, in the order of writing.
func (s *Service) List(ctx context.Context, snap *state.Snapshot, who state.Reader, l api.Listing) ([]label.Checked, error) {
	after, err := state.Cursor(l.After, -1)
	if err != nil {
		return nil, err
	}
	var all []state.Stored
	take := func(states []state.Stored, err error) error {
		for _, p := range states {
			if p.Record == nil || p.Gone || p.Pos <= after {
				continue
			}
			if who.Reads(p.Memory().Scope) && (l.Retired || p.Live()) {
				all = append(all, p)
			}
		}
		return err
	}
	keys := []ledger.Key{snap.Keys.AllMemories}
	if who.Scope != "" {
		keys = nil
		for _, scope := range who.Scopes() {
			keys = append(keys, snap.Keys.Scope(scope))
		}
	}
	if len(l.IDs) > 0 {
		keys, err = nil, take(snap.Points(l.IDs))
	}
	for _, key := range keys {
		before := len(all)
		for page, err := range state.Pages(snap.Under(key), func(r *ledger.Record) bool { return r.Kind == ledger.Memory && r.Pos > after }) {
			if err := errors.Join(err, take(snap.PointsOf(page))); err != nil {
				return nil, err
			}
			if l.Limit > 0 && len(all)-before >= l.Limit {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b state.Stored) int { return int(a.Pos - b.Pos) })
	all = slices.CompactFunc(all, func(a, b state.Stored) bool { return a.Pos == b.Pos })
	if l.Limit > 0 {
		all = all[:min(len(all), l.Limit)]
	}
	return s.Fetch(ctx, snap, who, all)
}
