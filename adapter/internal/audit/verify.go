package audit

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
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
	for page, err := range state.Pages(snap.Under(snap.Keys.AllMemories), func(*ledger.Record) bool { return true }) {
		if err != nil {
			return err
		}
		if err := s.verifyPage(ctx, snap, page, report); err != nil {
			return err
		}
		progress.Of(ctx)(page[len(page)-1].Pos, snap.Size())
	}
	return nil
}

// verifyPage reports the rewritten and the missing points among some records.
func (s *Service) verifyPage(ctx context.Context, snap *state.Snapshot, page []*ledger.Record, report *api.Report) error {
	states, err := snap.PointsOf(page)
	if err != nil {
		return err
	}
	for i := range states {
		states[i].Revoked = false // a revoked point is still checked
	}
	memories, err := s.Fetch(ctx, snap, state.Reader{}, states)
	for _, m := range memories {
		switch m.Status {
		case api.Rewritten:
			report.Rewritten = append(report.Rewritten, m.ID)
		case api.Missing:
			report.Missing = append(report.Missing, m.ID)
		}
	}
	report.Points += int64(len(memories))
	return err
}
