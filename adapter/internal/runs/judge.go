package runs

import (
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
		Scope: r.Scope, Conversation: r.Conversation, Thread: r.Thread, Request: r.requestID, Via: r.Via, Trust: r.Trust(),
		Tool: call.Tool, Input: call.Input, Risk: call.Risk, KeptForOther: call.KeptForOther,
	}
}

// judge decides a call, appends the verdict, and uses an approval or queues one.
func (s *Service) judge(b *state.Batch, r *run, j *judged, canRetry bool) (approval string, retry bool, err error) {
	call := j.call
	decision, err := s.Gate.Judge(call, r.Index, evidence{r, b.Snapshot})
	if err != nil {
		return "", false, err
	}
	j.trusted = label.Believable(call, decision.Believed)
	j.steered, j.doubt, j.unaided = r.Index.Tainted(), decision.Doubt, call.Unaided(&decision)

	v := r.newVerdict(call)
	v.Outcome, v.Reason, v.Cause = decision.Outcome, decision.Reason, decision.Cause
	v.UsesOrder, v.Allowance, v.Traced = call.UsesOrder(), decision.Allowance, decision.Written != nil
	if r.Index.Tainted() {
		v.Sightings = label.Sightings(b.Keys, r.Scope, r.Conversation, shownToPeople(call, &decision)...)
	}
	for _, fold := range decision.Written {
		v.Sightings = append(v.Sightings, b.Keys.Written(r.Scope, fold))
	}
	if links := decision.Followed; links > 0 && decision.Outcome == gate.Allow {
		r.Change(func(run *gate.Run) { run.Followed(links) })
	}
	var held state.Hold
	if decision.Outcome != gate.Allow || call.Risk != provenance.Read {
		if held, err = b.MatchHold(&v, s.Gate.Digest()); err != nil {
			return "", false, err
		}
	}
	if held.State == api.Approved {
		v.Outcome, v.Reason, v.Cause, v.By = gate.Allow, state.ReasonApproved, "", held.By
		v.Support = append(v.Support, held.ApprovedAt)
	}
	r.explain(&decision, &v)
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

// shownToPeople returns what a tainted run's call passes on, for someone to retype later: its free
// text and, to an approver, each held value that came from untrusted text.
func shownToPeople(call *gate.Call, j *gate.Judgement) []string {
	texts := slices.Clip(call.Free)
	for _, f := range j.Findings {
		if f.FirstSeen.At != 0 && f.Arg.Kind != provenance.Amount {
			texts = append(texts, f.Arg.Raw)
		}
	}
	return texts
}
