package points

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Adopt labels the points that match a filter and have no record, and counts those that it passed over.
func (s *Store) Adopt(ctx context.Context, a Adoption) (labelled, skipped int64, err error) {
	total, err := s.Backend.Count(ctx, a.Filter)
	if err != nil {
		return 0, 0, err
	}
	for cursor := ""; ; {
		var page []backend.Point
		if page, cursor, err = s.Backend.Scan(ctx, a.Filter, cursor, state.PageSize); err != nil {
			return labelled, skipped, err
		}
		n, err := s.adoptPage(ctx, a, page)
		if err != nil {
			return labelled, skipped, err
		}
		labelled += n
		skipped += int64(len(page)) - n
		progress.Of(ctx)(labelled+skipped, total)
		if cursor == "" {
			return labelled, skipped, nil
		}
	}
}

// An Adoption is adapter.Adoption.
type Adoption struct {
	Scope   string
	Channel api.Channel
	Filter  json.RawMessage
	DryRun  bool
}

func (s *Store) adoptPage(ctx context.Context, a Adoption, points []backend.Point) (labelled int64, err error) {
	var unshelved []*ledger.Record
	err = s.State.Update(ctx, func(b *state.Batch) error {
		states, err := b.Points(IDs(points))
		if err != nil {
			return err
		}
		for i, p := range points {
			if stored := states[i]; stored.Record != nil || check.Blank(p.Text) || wouldRaise(a, p) {
				if stored.Record != nil && p.Scope != stored.Memory().Scope {
					unshelved = append(unshelved, stored.Record)
				}
				continue
			}
			if p.Metadata, err = check.Canonical(p.Metadata); err != nil {
				return fmt.Errorf("point %.64q: %w", p.ID, err)
			}
			if labelled++; a.DryRun {
				continue
			}
			p.Scope = a.Scope
			d := label.Bind(b.Keys, p, "", "", a.Channel, provenance.StepAdopted)
			if a.Channel.Trust.Vouches() {
				d.Originate(b.Keys, label.Named(p.Text, d.Trust))
			}
			d.Append(b)
			unshelved = append(unshelved, d.Record)
		}
		return nil
	})
	if err != nil || a.DryRun {
		return labelled, err
	}
	return labelled, s.Reshelve(ctx, unshelved)
}

// wouldRaise reports whether a point with no record could gain trust that it must not have. One with a
// shelf is Colorfast's own, from a write that is under way or was cut short, and may be a tainted answer.
func wouldRaise(a Adoption, p backend.Point) bool { return p.Shelf != "" && !a.Channel.Trust.Taints() }
