package runs

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// judged is a call whose result is still to come.
type judged struct {
	returned, spoiled bool // it is known to have returned, and untrusted text was seen before that

	call     *gate.Call
	verdict  *ledger.Record
	usedHold string // the ID of the approval that it used
	allowed  bool
	trusted  bool   // its result can be believed
	steered  bool   // the run was tainted, so that belief rests on its arguments alone
	doubt    string // why it cannot, if an argument is the cause
	unaided  bool   // it needed neither a person nor a link that was merely seen
	refusal  string

	// How far the run had come, so that Observe can tell what it saw while the tool ran.
	events      int
	foreignRuns int64
}

// Authorize judges a call. With an error, the verdict is Deny.
func (s *Service) Authorize(ctx context.Context, c api.Call) (api.Verdict, error) {
	call, unreadable := s.Gate.Parse(check.Clip(c.Tool, api.MaxName), c.Input)
	call.Cites = c.Cites
	verdict, err := s.authorize(ctx, c, call, unreadable)
	if err = check.Classify(err); err != nil {
		verdict = api.Verdict{Tool: call.Tool, Risk: call.Risk, Outcome: gate.Deny, Reason: "the call could not be checked"}
		verdict.Refusal = refusal(verdict)
	}
	event := s.Logger.Debug()
	if verdict.Outcome != gate.Allow {
		event = s.Logger.Info()
	}
	if call.Listed { // any other name is the model's own text
		event = event.Str("tool", call.Tool)
	}
	event.Str("record", verdict.ID).Stringer("risk", call.Risk).Str("verdict", string(verdict.Outcome)).Err(err).Msg("call judged")
	return verdict, err
}

func (s *Service) authorize(ctx context.Context, c api.Call, call *gate.Call, unreadable error) (verdict api.Verdict, err error) {
	r, err := s.acquire(c.Run)
	if err != nil {
		return verdict, err
	}
	defer r.Unlock()
	size := eventSize + textSize(call.Input, false) + int64(valueSize*len(call.Args))
	if err := s.roomFor(r, size); err != nil {
		return verdict, err
	}
	r.inputs += size
	r.Index.Prepare(call)
	j := &judged{call: call}
	err = r.Commit(ctx, func(b *state.Batch) error {
		var denial string
		if unreadable != nil {
			denial = unreadable.Error()
		} else if denial, err = s.denial(b.Snapshot, r, call, c.Approval); err != nil {
			return err
		}
		if denial != "" {
			v := r.newVerdict(call)
			v.Outcome, v.Reason = gate.Deny, denial
			j.verdict = r.Derive(b, b.Keys.NewVerdict(v))
		} else if verdict.Approval, verdict.Retry, err = s.judge(b, r, j, c.CanRetry); err != nil {
			return err
		}
		verdict.Findings, err = b.Findings(j.verdict)
		return err
	})
	if err != nil {
		return verdict, err
	}

	v := state.VerdictOf(j.verdict)
	verdict.ID, verdict.Tool, verdict.Input, verdict.Risk = state.ID(j.verdict.Pos), v.Tool, v.Input, v.Risk
	verdict.Outcome, verdict.Reason, verdict.Support = v.Outcome, v.Reason, state.IDs(v.Support)
	verdict.Cause, verdict.Tainted, verdict.Believed = v.Cause, v.Trust.Taints(), j.trusted
	j.events, j.foreignRuns = len(r.Events), r.foreignRuns.Load()
	j.allowed = verdict.Outcome == gate.Allow
	if !j.allowed {
		verdict.Refusal = refusal(verdict)
		j.refusal = verdict.Refusal
	} else if call.Risk != provenance.Read {
		r.acted = true
	}
	if verdict.Retry && r.retry == nil {
		r.retry = call
	}
	r.calls[verdict.ID] = j
	return verdict, nil
}
