package audit

import (
	"context"
	"errors"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Checkpoint signs the log's present state.
func (s *Service) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	c, err := s.State.Log.Checkpoint(ctx)
	return api.Checkpoint{Note: c.Note, Size: c.Size, PublicKey: c.PublicKey}, err
}

// Verify checks the ledger and the points.
func (s *Service) Verify(ctx context.Context, checkpoint string) (_ api.Report, err error) {
	log, err := s.State.Log.Verify(ctx, checkpoint, progress.Of(ctx))
	if err != nil {
		return api.Report{}, err
	}
	report := api.Report{Records: log.Records, Problems: log.Problems}
	if err = s.verifyPoints(ctx, &report); errors.Is(err, ledger.ErrTampered) {
		report.Problems, err = append(report.Problems, "the points were not all checked: "+err.Error()), nil
	}
	return report, err
}

func (s *Service) verifyPoints(ctx context.Context, report *api.Report) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	var missing []*ledger.Record
	for page, err := range state.Pages(snap.Under(s.State.Keys.AllMemories), func(*ledger.Record) bool { return true }) {
		if err != nil {
			return err
		}
		checked, absent, err := s.verifyPage(ctx, snap, page, report)
		if err != nil {
			return err
		}
		report.Points, missing = report.Points+checked, append(missing, absent...)
		progress.Of(ctx)(page[len(page)-1].Pos, snap.Size())
	}
	// A label comes before its point, so a write that is under way gets a moment to finish.
	for try := 0; len(missing) > 0 && try < 4; try++ {
		if try > 0 && snap.Time.Sub(missing[len(missing)-1].Time) < points.CleanupTime {
			time.Sleep(time.Duration(try) * 200 * time.Millisecond)
		}
		if snap, err = s.State.Snapshot(ctx); err != nil {
			return err
		}
		if _, missing, err = s.verifyPage(ctx, snap, missing, report); err != nil {
			return err
		}
	}
	for _, r := range missing {
		report.Missing = append(report.Missing, state.MemoryOf(r).PointID)
	}
	return nil
}

// verifyPage reports the rewritten points among some records, and returns the records of the missing ones.
func (s *Service) verifyPage(ctx context.Context, snap *state.Snapshot, page []*ledger.Record, report *api.Report) (checked int64, missing []*ledger.Record, err error) {
	states, err := snap.PointsOf(page)
	if err != nil {
		return 0, nil, err
	}
	for i := range states {
		states[i].Revoked = false // a revoked point is still checked
	}
	memories, err := s.Fetch(ctx, snap, state.Reader{}, states)
	for _, f := range memories {
		switch f.Status {
		case api.Rewritten:
			report.Rewritten = append(report.Rewritten, f.ID)
		case api.Missing:
			missing = append(missing, f.Record)
		}
	}
	return int64(len(memories)), missing, err
}
