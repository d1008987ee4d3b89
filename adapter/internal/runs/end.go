package runs

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/provenance"
)

// End stores the request and the answer, and closes the run even if that fails.
func (s *Service) End(ctx context.Context, e api.Ending) (err error) {
	r, err := s.lookup(e.Run, true)
	if err != nil {
		return err
	}
	var answers []api.Item
	var unstorable error
	if !check.Blank(e.Answer) && !r.silent {
		answer := api.Item{Text: check.Clip(e.Answer, len(e.Answer)), Role: api.RoleAssistant}
		if answer.Vector, unstorable = s.Embed(ctx, answer.Text, e.Vector); unstorable == nil {
			answers, unstorable = s.Prepare(ctx, []api.Item{answer})
		}
	}
	if err := r.Lock(); err != nil {
		return err
	}
	defer r.Unlock()
	var drafts []*label.Draft
	backdated := r.HasDeferred()
	err = r.Commit(ctx, func(b *state.Batch) error {
		drafts = r.labelRequest(b)
		if len(answers) > 0 {
			d, err := r.LabelOutput(b, r.Reader, api.Write{}, answers[0], nil)
			if err == nil {
				drafts = append(drafts, d)
			}
			return err
		}
		origin := label.OriginOf(r.Reader, api.Channel{Source: "agent"}, provenance.StepDerived)
		origin.Via = r.Via
		record := b.Keys.NewSource(origin, r.Trust())
		// An answer that is not stored may still be read, and copied.
		copyable := r.Index.Tainted() && !check.Blank(e.Answer)
		if copyable {
			record.ValueKeys = label.Sightings(b.Keys, r.Scope, r.Conversation, check.Clip(e.Answer, api.MaxResult))
		}
		// The last record is the clock's floor, so it must not be one dated when the run saw it.
		if copyable || backdated && len(drafts) == 0 {
			r.Derive(b, record)
		}
		return nil
	})
	_, err = s.Put(ctx, drafts, err)
	return errors.Join(err, unstorable)
}
