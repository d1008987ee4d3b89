package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An Adoption gives points that have no record a scope and a channel.
type Adoption struct {
	Scope   string
	Channel api.Channel     // the operator's word; nothing in a payload is believed
	Filter  json.RawMessage // which points, in Qdrant's REST JSON; all if empty
	DryRun  bool
}

// Adopted counts the points that an adoption's filter matched.
type Adopted struct {
	Labelled int64 `json:"labelled"`
	Skipped  int64 `json:"skipped"` // they have a record already, or no text
}

// Adopt labels points that Colorfast did not write. It never relabels one, so after
// an interruption running it again finishes the job.
func (m *Monitor) Adopt(ctx context.Context, a Adoption) (count Adopted, err error) {
	defer classifyInto(&err)
	if err := errors.Join(checkScopes(a.Scope, nil), requireName("a source", a.Channel.Source), checkChannel(a.Channel)); err != nil {
		return count, err
	}
	total, err := m.backend.Count(ctx, a.Filter)
	if err != nil {
		return count, err
	}
	for cursor := ""; ; {
		var points []Point
		if points, cursor, err = m.backend.Scan(ctx, a.Filter, cursor, pageSize); err != nil {
			return count, err
		}
		labelled, err := m.adoptPage(ctx, a, points)
		if err != nil {
			return count, err
		}
		count.Labelled, count.Skipped = count.Labelled+labelled, count.Skipped+int64(len(points))-labelled
		progressOf(ctx)(count.Labelled+count.Skipped, total)
		if cursor == "" {
			return count, nil
		}
	}
}

func (m *Monitor) adoptPage(ctx context.Context, a Adoption, points []Point) (labelled int64, err error) {
	ids := make([]string, len(points))
	for i, p := range points {
		ids[i] = p.ID
	}
	var unshelved []*ledger.Record
	err = m.update(ctx, func(b *batch) error {
		states, err := b.storedAll(ids)
		if err != nil {
			return err
		}
		for i, p := range points {
			if s := states[i]; s.Record != nil || blank(p.Text) {
				if s.Record != nil && p.Scope != s.Detail.Scope {
					unshelved = append(unshelved, s.Record)
				}
				continue
			}
			if p.Metadata, err = canonicalize(p.Metadata); err != nil {
				return fmt.Errorf("point %.64q: %w", p.ID, err)
			}
			if labelled++; a.DryRun {
				continue
			}
			p.Scope = a.Scope
			d := m.draftPoint("", "", a.Channel, provenance.StepAdopted, p)
			if a.Channel.Trust.Vouches() {
				d.originate(m, prose.Lasting(p.Text))
			}
			b.label(d)
			unshelved = append(unshelved, d.record)
		}
		return nil
	})
	if err != nil || a.DryRun {
		return labelled, err
	}
	return labelled, m.reshelve(ctx, unshelved)
}
