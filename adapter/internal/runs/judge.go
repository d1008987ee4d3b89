package runs

import (
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// newVerdict returns a verdict on a call, with no outcome yet.
func (r *run) newVerdict(call *gate.Call) state.Verdict {
	return state.Verdict{
		Scope: r.Scope, Conversation: r.Conversation, Via: r.Via, Trust: r.Trust(),
		Tool: call.Tool, Input: call.Input, Risk: call.Risk,
	}
}

// judge decides a call, appends the verdict, and uses an approval or queues one.
func (s *Service) judge(b *state.Batch, r *run, j *judged, canRetry bool) (approval string, retry bool, err error) {
	call := j.call
	if err := r.countApproved(b.Snapshot); err != nil {
		return "", false, err
	}
	decision, err := s.Gate.Judge(call, r.Index, r.evidence(b.Snapshot))
	if err != nil {
		return "", false, err
	}
	j.trusted = label.Believable(call, decision.Believed)
	j.steered = r.Index.Tainted()

	v := r.newVerdict(call)
	v.Outcome, v.Reason = decision.Outcome, reason(call, decision.Decision, r.Index.Tainted())
	if r.Index.Tainted() {
		v.Sightings = label.Sightings(b.Keys, r.Scope, r.Conversation, call.Free...)
	}
	var held state.Hold
	if decision.Outcome != gate.Allow || call.Risk != provenance.Read {
		if held, err = b.MatchHold(&v, s.Gate.Digest()); err != nil {
			return "", false, err
		}
	}
	if held.State == api.Approved {
		v.Outcome, v.Reason, v.By = gate.Allow, state.ReasonApproved, held.By
		v.Support = append(v.Support, held.ApprovedAt)
	}
	if err := r.explain(b.Snapshot, call, &decision, &v); err != nil {
		return "", false, err
	}
	j.verdict = r.Derive(b, b.Keys.NewVerdict(v, r.Shared...))

	switch {
	case v.Outcome == gate.Allow && held.Open():
		// A call that runs closes its hold, or a later approval would run it again.
		b.Use(held, j.verdict)
		j.usedHold = held.ID()
		return held.ID(), false, nil
	case v.Outcome == gate.Allow:
		return "", false, nil
	case held.State == api.Declined && r.queued[held.Record.Pos]:
		return "", false, nil // a person has answered this run already
	case canRetry && decision.Retryable && r.retryable(b.Revocations):
		return "", true, nil
	}
	if held, err = b.Queue(j.verdict, held, s.Approvals.TTL); err != nil || held.Record == nil {
		return "", false, err
	}
	r.queued[held.Record.Pos] = true
	return held.ID(), false, nil
}

// countApproved counts the held calls that were since approved and run, by whatever process,
// so that the request does not order them again.
func (m *model) countApproved(snap *state.Snapshot) (err error) {
	m.held = slices.DeleteFunc(m.held, func(j *judged) bool {
		for hold, failed := range snap.Under(state.VerdictOf(j.verdict).CallDigest) {
			var h state.Hold
			if failed == nil {
				h, failed = snap.Hold(hold)
			}
			if err = errors.Join(err, failed); h.UsedAt > j.verdict.Pos {
				m.act(j.call)
				return true
			}
		}
		return false
	})
	return err
}
