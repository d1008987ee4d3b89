// Package audit explains the ledger and repairs damage.
package audit

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A Service audits one ledger and its store.
type Service struct{ *points.Store }

// Why returns a record's entry, and then those of its ancestors, nearest first.
func (s *Service) Why(ctx context.Context, id string) (_ []api.Entry, err error) {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	root, err := snap.Find(id)
	if err != nil {
		return nil, err
	}
	records, queued := []*ledger.Record{root}, map[int64]bool{root.Pos: true}
	for i := 0; i < len(records); i++ {
		causes := records[i].Parents
		if records[i].Kind == ledger.Verdict {
			causes = slices.Concat(records[i].Targets, causes)
		}
		for _, pos := range causes {
			if queued[pos] || len(records) == api.MaxLineage {
				continue
			}
			r, err := snap.Get(pos)
			if err != nil {
				return nil, err
			}
			queued[pos], records = true, append(records, r)
		}
	}
	return s.Describe(ctx, snap, records)
}
