package audit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// maxStride is the most of the past that one scheduled sweep erases, so that a clock which is far ahead takes little.
const maxStride = 7 * 24 * time.Hour

// expiredAtOnce is how many records one commit erases, so that other users wait little.
const expiredAtOnce = 128

// A sweep is one erasure by age.
type sweep struct {
	api.Erasure
	scheduled bool
	impact    api.Impact
	erased    int
}

// expire is Forget by age. It goes a page at a time, so that after any failure doing it again finishes the job.
func (s *Service) expire(ctx context.Context, q api.Erasure) (api.Impact, error) {
	if !check.Blank(q.Memory) {
		return api.Impact{}, check.Invalid("name a memory or a date, not both")
	}
	if err := check.Actor(q.By, q.DryRun); err != nil {
		return api.Impact{}, err
	}
	w := &sweep{Erasure: q}
	if err := s.sweep(ctx, w); err != nil || q.DryRun {
		return w.impact, err
	}
	return w.impact, s.State.Log.Scrub(ctx)
}

func (s *Service) sweep(ctx context.Context, w *sweep) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	if w.Before.After(snap.Time) {
		return check.Invalid("the date to erase before is in the future")
	}
	records := snap.Unerased()
	if w.Scope != "" {
		records = snap.Under(snap.Keys.Scope(w.Scope))
	}
	for page, err := range state.Pages(records, func(r *ledger.Record) bool { return !r.Erased && r.Time.Before(w.Before) }) {
		if err == nil {
			err = s.sweepPage(ctx, w, page)
		}
		if err != nil {
			return err
		}
		progress.Of(ctx)(page[len(page)-1].Pos, snap.Size())
	}
	if w.erased > 0 {
		s.Logger.Info().Str("record", w.impact.ID).Int("erased", w.erased).Time("before", w.Before).Msg("expired")
	}
	return nil
}

func (s *Service) sweepPage(ctx context.Context, w *sweep, page []*ledger.Record) error {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return err
	}
	going, err := snap.Expirable(page)
	if err != nil || len(going) == 0 {
		return err
	}
	if limit := going[0].Time.Add(maxStride); w.scheduled && limit.Before(w.Before) {
		w.Before = limit
		return s.sweepPage(ctx, w, state.DatedBefore(page, limit))
	}
	impact, err := snap.Impact(going)
	w.impact.Memories, w.impact.Facts = append(w.impact.Memories, impact.Memories...), append(w.impact.Facts, impact.Facts...)
	if err != nil || w.DryRun {
		return err
	}
	if err := s.retire(ctx, going); err != nil {
		return err
	}
	if err := errors.Join(s.Delete(ctx, state.PointIDs(going)), snap.WarmMarks(going)); err != nil {
		return err
	}
	for some := range slices.Chunk(state.Positions(going), expiredAtOnce) {
		err := s.State.Update(ctx, func(b *state.Batch) error {
			erasure, err := b.Expire(some, w.By)
			if erasure != nil {
				w.impact.ID, w.erased = state.ID(erasure.Pos), w.erased+len(erasure.Targets)
			}
			return err
		})
		if err != nil {
			return err
		}
		time.Sleep(state.Breather)
	}
	return nil
}

// Retain erases what is older than age, now and then every hour, until stop is called.
// It goes by whole days, so most sweeps find nothing.
func (s *Service) Retain(ctx context.Context, age time.Duration, now func() time.Time) (stop func() error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var loop sync.WaitGroup
	loop.Go(func() {
		for ctx.Err() == nil {
			w := &sweep{Before: now().Add(-age).Truncate(min(age, 24*time.Hour)), By: "schedule", scheduled: true}
			err := s.sweep(ctx, w)
			if err == nil && w.erased > 0 {
				err = s.State.Log.Tidy(ctx)
			}
			if err != nil && ctx.Err() == nil {
				s.Logger.Warn().Err(err).Msg("old records were not all erased; the next sweep is in an hour")
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Hour):
			}
		}
	})
	return func() error {
		cancel()
		loop.Wait()
		return nil
	}
}
