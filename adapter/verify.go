package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Checkpoint implements api.Audit.
func (m *Monitor) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	c, err := m.ledger.Checkpoint(ctx)
	return api.Checkpoint{Note: c.Note, Size: c.Size, PublicKey: c.PublicKey}, classify(err)
}

// Verify implements api.Audit.
func (m *Monitor) Verify(ctx context.Context, checkpoint string) (_ api.Report, err error) {
	defer classifyInto(&err)
	log, err := m.ledger.Verify(ctx, checkpoint, progressOf(ctx))
	if err != nil {
		return api.Report{}, err
	}
	report := api.Report{Records: log.Records, Problems: log.Problems}
	if err = m.verifyPoints(ctx, &report); errors.Is(err, ledger.ErrTampered) {
		report.Problems, err = append(report.Problems, "the points were not all checked: "+err.Error()), nil
	}
	return report, err
}

func (m *Monitor) verifyPoints(ctx context.Context, report *api.Report) error {
	v, err := m.view(ctx)
	if err != nil {
		return err
	}
	var missing []*ledger.Record
	for page, err := range pages(v.Under(m.keys.memories), func(*ledger.Record) bool { return true }) {
		if err != nil {
			return err
		}
		checked, absent, err := v.verifyPage(ctx, page, report)
		if err != nil {
			return err
		}
		report.Points, missing = report.Points+checked, append(missing, absent...)
		progressOf(ctx)(page[len(page)-1].Pos, v.Size())
	}
	// A label comes before its point, so a write that is under way gets a moment to finish.
	for try := 0; len(missing) > 0 && try < 4; try++ {
		if try > 0 && v.time.Sub(missing[len(missing)-1].Time) < cleanupTime {
			time.Sleep(time.Duration(try) * 200 * time.Millisecond)
		}
		if v, err = m.view(ctx); err != nil {
			return err
		}
		if _, missing, err = v.verifyPage(ctx, missing, report); err != nil {
			return err
		}
	}
	for _, r := range missing {
		report.Missing = append(report.Missing, r.Detail.Point)
	}
	return nil
}

// verifyPage reports the rewritten points among some records, and returns the records of the missing ones.
func (v *view) verifyPage(ctx context.Context, page []*ledger.Record, report *api.Report) (checked int64, missing []*ledger.Record, err error) {
	states, err := v.statesOf(page)
	if err != nil {
		return 0, nil, err
	}
	for i := range states {
		states[i].revoked = false // a revoked point is still checked
	}
	memories, err := v.fetch(ctx, reader{}, states)
	for _, f := range memories {
		switch f.Status {
		case api.Rewritten:
			report.Rewritten = append(report.Rewritten, f.ID)
		case api.Missing:
			missing = append(missing, f.record)
		}
	}
	return int64(len(memories)), missing, err
}
