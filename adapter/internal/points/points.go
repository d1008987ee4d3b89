// Package points joins the content store to the ledger. A point is written before its label,
// and a point that is read is checked against its label.
package points

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// CleanupTime bounds work that goes on after the caller has given up.
const CleanupTime = 5 * time.Second

// A Store is the content store together with the ledger that labels it.
type Store struct {
	State      *state.Ledger
	Backend    backend.Backend
	Dimensions int // 0 if unknown
	Logger     zerolog.Logger

	RewrittenReads atomic.Int64
	backlog        backlog
}

// Check joins a record to its point, which is nil if the store lacks it, and reports a rewritten one.
func (s *Store) Check(ctx context.Context, snap *state.Snapshot, who state.Reader, stored state.Stored, p *backend.Point) label.Checked {
	c := label.Check(snap, who, stored, p)
	if c.Status == api.Rewritten {
		s.RewrittenReads.Add(1)
		s.Logger.Warn().Str("record", c.Label.Record).Msg("a point no longer matches its digest")
	}
	return c
}

// Fetch gets and checks the points of some records, in their order.
func (s *Store) Fetch(ctx context.Context, snap *state.Snapshot, who state.Reader, records []state.Stored) ([]label.Checked, error) {
	all := make([]label.Checked, 0, len(records))
	for page := range slices.Chunk(records, state.PageSize) {
		ids := make([]string, len(page))
		for i, stored := range page {
			ids[i] = stored.Memory().PointID
		}
		points, err := s.Backend.Get(ctx, ids, false)
		if err != nil {
			return nil, err
		}
		byID := make(map[string]*backend.Point, len(points))
		for i := range points {
			byID[points[i].ID] = &points[i]
		}
		for _, stored := range page {
			all = append(all, s.Check(ctx, snap, who, stored, byID[stored.Memory().PointID]))
		}
	}
	return s.withoutCleared(ctx, all)
}

// withoutCleared drops the points that are missing only because they were cleared or forgotten since their snapshot.
func (s *Store) withoutCleared(ctx context.Context, all []label.Checked) ([]label.Checked, error) {
	if !slices.ContainsFunc(all, func(c label.Checked) bool { return c.Status == api.Missing }) {
		return all, nil
	}
	now, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	kept := all[:0]
	for _, c := range all {
		if c.Status == api.Missing {
			if stored, err := now.Point(c.ID); err != nil {
				return nil, err
			} else if stored.Gone {
				continue
			}
		}
		kept = append(kept, c)
	}
	return kept, nil
}
