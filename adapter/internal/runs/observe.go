package runs

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Observe takes a tool's result, and returns the text to show the model.
func (s *Service) Observe(ctx context.Context, result api.Result) (_ string, err error) {
	r, err := s.acquire(result.Run)
	if err != nil {
		return "", err
	}
	defer r.Unlock()
	j := r.calls[result.Verdict]
	if j == nil {
		return "", r.TaintUnseen(check.NotFound("call awaiting a result", result.Verdict))
	}
	delete(r.calls, result.Verdict)
	if err := r.returned(ctx, result.Alongside); err != nil {
		return "", r.TaintUnseen(err)
	}
	if j.usedHold != "" {
		if err := s.Approvals.Finish(ctx, j.usedHold, result.Failed); err != nil {
			return "", r.TaintUnseen(err)
		}
	}
	shown, err := s.shown(ctx, r, j, result)
	if err == nil {
		err = r.noteOutcome(ctx, j, shown, result.Failed)
	}
	if err != nil {
		return "", r.TaintUnseen(err)
	}
	return shown, nil
}

// shown returns what the model may be told of a result, once the run has seen it.
func (s *Service) shown(ctx context.Context, r *run, j *judged, result api.Result) (string, error) {
	switch {
	case !j.allowed && result.Text == j.refusal:
		return result.Text, nil
	case j.call.Returns.Quiet && result.Failed:
		return "The call failed.", nil
	case j.call.Returns.Quiet:
		return "The tool returned.", nil
	case gate.Empty(result.Text):
		return result.Text, nil
	}
	return result.Text, s.observe(ctx, r, j, result)
}

func (s *Service) observe(ctx context.Context, r *run, j *judged, result api.Result) error {
	size := textSize(result.Text, j.trusted && j.call.Returns.All)
	if err := errors.Join(check.Size("the tool's result", len(result.Text), api.MaxResult), s.roomFor(r, size)); err != nil {
		return err
	}
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return err
	}
	seen := &label.Result{
		Call: j.call, Verdict: j.verdict, Text: result.Text,
		Believed: j.trusted && !result.Failed, Steered: j.steered, Doubt: j.doubt, Unaided: j.unaided && !result.Failed,
	}
	if seen.Believed && r.taintedWhileRunning(j, snap.Revocations) {
		seen.Believed, seen.Doubt = false, "untrusted text was seen while it ran"
	}
	seen.Read()
	if len(seen.Statements) > 0 {
		return s.seeFacts(ctx, r, snap, seen)
	}
	e, parents := seen.Event(snap.Keys, r.Reader, r.Thread)
	r.SeeAuthors(snap, r.Reader, seen, r.SeeText(snap, r.Reader, e, parents...))
	return nil
}

// taintedWhileRunning reports whether untrusted text can have reached a tool after its call was judged:
// through a store or an agent of its own, or because something that the run had seen was revoked.
func (m *model) taintedWhileRunning(j *judged, revocations *state.Revocations) bool {
	if j.returned {
		return j.spoiled
	}
	return m.TaintedSince(j.events, revocations) || m.foreignRuns.Load() != j.foreignRuns || !j.steered && m.Index.Tainted()
}

// returned notes that the tools of these calls no longer run.
func (r *run) returned(ctx context.Context, verdicts []string) error {
	if len(verdicts) == 0 {
		return nil
	}
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return err
	}
	for _, id := range verdicts {
		if j := r.calls[id]; j != nil {
			j.spoiled = r.taintedWhileRunning(j, snap.Revocations)
			j.returned = true
		}
	}
	return nil
}

// seeFacts writes a result's facts, and then shows the run the result: a fact is older than the rest of it.
func (s *Service) seeFacts(ctx context.Context, r *run, snap *state.Snapshot, result *label.Result) error {
	e, parents := result.Event(snap.Keys, r.Reader, r.Thread)
	e.Record.ValueKeys = append(e.Record.ValueKeys, r.Namings(snap.Keys, r.Reader, result.Mentions())...)
	facts, err := s.State.State(ctx, state.FactSource{
		Scope:   r.Scope,
		Channel: api.Channel{Source: result.Call.Tool, Domain: result.Call.Returns.Domain, Trust: provenance.TrustedTool},
		Expires: snap.Time.Add(s.FactTTL),
		Slack:   s.FactTTL / 30,
		Causes:  []*ledger.Record{e.Record},
	}, result.Statements, func(write func(*state.Batch) error) error {
		return r.Commit(ctx, func(b *state.Batch) error {
			if e.Record.Pos < 0 {
				b.Add(e.Record, parents...)
			}
			return write(b)
		})
	})
	if err != nil {
		return err
	}
	if snap, err = r.Snapshot(ctx); err != nil {
		return err
	}
	for _, fact := range facts {
		r.See(snap, label.Event{Record: fact, Origin: label.Origin(fact), Trust: provenance.TrustedTool})
	}
	e.Origin = gate.Origin{At: r.Tick(snap), Ref: int(e.Record.Pos)}
	r.See(snap, e)
	r.SeeAuthors(snap, r.Reader, result, e)
	return nil
}
