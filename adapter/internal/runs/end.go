package runs

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/provenance"
)

// End stores the request and the answer, and closes the run even if that fails.
func (s *Service) End(ctx context.Context, e api.Ending) error {
	r, err := s.lookup(e.Run, true)
	if err != nil {
		return err
	}
	answer := check.Clean(e.Answer)
	var w api.Write
	var unstorable error
	if !check.Blank(answer) && !r.silent {
		w.Items, unstorable = s.Prepare([]api.Item{{Text: answer, Role: api.RoleAssistant, Vector: e.Vector}})
	}
	if err := r.Lock(); err != nil {
		return err
	}
	defer r.Unlock()
	if len(w.Items) > 0 || r.message != nil {
		_, err = s.write(ctx, r, w, true, nil)
	}
	if (err != nil || len(w.Items) == 0) && !errors.Is(err, api.ErrNoRun) {
		err = errors.Join(err, unstorable, s.recordUnstored(ctx, r, answer))
	}
	if err != nil {
		return err
	}
	return r.ask(ctx, e) // last, since a host that gets an error shows no question
}

// recordUnstored writes what the run saw, when no answer is stored. The user may still read the
// answer and copy from it, so its values are marked even if the caller has given up.
func (s *Service) recordUnstored(ctx context.Context, r *run, answer string) error {
	copyable := r.Index.Tainted() && !check.Blank(answer)
	if !copyable && !r.HasDeferred() {
		return nil
	}
	origin := label.OriginOf(r.Reader, api.Channel{Source: "agent"}, provenance.StepDerived)
	origin.Via = r.Via
	record := s.State.Keys.NewSource(origin, r.Trust())
	if copyable {
		record.ValueKeys = label.Sightings(s.State.Keys, r.Scope, r.Conversation, check.Clip(answer, api.MaxResult))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), points.CleanupTime)
	defer cancel()
	if r.Broken() { // by a failed commit, so the record can have no parents
		return s.State.Update(ctx, func(b *state.Batch) error {
			b.Add(record)
			return nil
		})
	}
	// It is written even with no sighting: the last record must bear the present time, and deferred ones do not.
	return r.Commit(ctx, func(b *state.Batch) error {
		r.Derive(b, record)
		return nil
	})
}

// StoresMessages reports whether a run is open, and its answer would be stored.
func (s *Service) StoresMessages(id string) bool {
	r, err := s.lookup(id, false)
	return err == nil && !r.silent
}
