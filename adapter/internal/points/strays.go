package points

import (
	"context"
	"encoding/binary"
	"slices"
	"time"
	"uuid"

	"github.com/colorfast/colorfast/adapter/internal/backend"
)

// Strays returns the points of a scope that no label stands for: those of writes that were cut short or
// are under way, and those that are newer than a restored ledger.
func (s *Store) Strays(ctx context.Context, scope string) ([]string, error) {
	ids, err := backend.ScopeIDs(ctx, s.Backend, scope)
	if err != nil {
		return nil, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	states, err := snap.Points(ids)
	if err != nil {
		return nil, err
	}
	var strays []string
	for i, stored := range states {
		if stored.Record == nil || stored.Gone {
			strays = append(strays, ids[i])
		}
	}
	return strays, nil
}

// DeleteStrayMessages deletes a scope's stray messages, but for those whose label may yet come.
// Nobody can be shown them, and nothing says what they were made from.
func (s *Store) DeleteStrayMessages(ctx context.Context, scope string) error {
	ids, err := s.Strays(ctx, scope)
	if ids = slices.DeleteFunc(ids, mayBeUnderWay); err != nil || len(ids) == 0 {
		return err
	}
	strays, err := s.Backend.Get(ctx, ids, false)
	if err != nil {
		return err
	}
	return s.Delete(ctx, IDs(slices.DeleteFunc(strays, func(p backend.Point) bool { return !p.Message })))
}

// mayBeUnderWay reads the time in a point's ID. A request's ID is made when its run begins, so the margin is wide.
func mayBeUnderWay(id string) bool {
	u, err := uuid.Parse(id)
	made := time.UnixMilli(int64(binary.BigEndian.Uint64(u[:]) >> 16)) // version 7 starts with 48 bits of it
	return err != nil || time.Since(made) < 24*time.Hour
}

// Delete deletes points, if there are any.
func (s *Store) Delete(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return s.Backend.Delete(ctx, ids)
}
