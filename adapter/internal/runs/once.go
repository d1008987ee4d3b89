package runs

import (
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// denial returns why a call must not run whatever the gate says, or "": it would run an action twice.
func (s *Service) denial(snap *state.Snapshot, r *run, call *gate.Call, approval string) (string, error) {
	if approval == "" && (call.Risk == provenance.Read || r.Conversation == "" || !r.request.Once && r.resumed == nil) {
		return "", nil
	}
	earlier, err := r.earlierTries(snap)
	if err != nil || len(earlier) == 0 && approval == "" {
		return "", err
	}
	this := r.newVerdict(call)
	hold, err := snap.MatchHold(&this, s.Gate.Digest())
	if err != nil {
		return "", err
	}
	for _, e := range earlier {
		if r.resumed != nil && e.Pos > r.resumed.at && state.OriginOf(e.Record).Step == provenance.StepResumed {
			return "another run has taken this request up", nil
		}
		v := state.VerdictOf(e.Record)
		failed := e.Outcome != nil && state.RemarkOf(e.Outcome).Failed
		if approval == "" && v.Outcome == gate.Allow && v.CallDigest == this.CallDigest && !failed {
			return "this very call has already been run for this request", nil
		}
	}
	if approval == "" {
		return "", nil
	}
	return r.takeApproved(snap, hold, approval)
}

// earlierTries returns what other runs did for the same request: those that this one resumes,
// and those since the last answer that had the same words or never ended.
func (r *run) earlierTries(snap *state.Snapshot) ([]state.Entry, error) {
	if r.resumed != nil {
		return entriesOf(snap, r.Reader, r.requestID, r.resumed.from)
	}
	if !r.request.Once {
		return nil, nil
	}
	answered, since, err := snap.Unanswered(r.Scope, r.Conversation)
	if err != nil {
		return nil, err
	}
	entries, err := snap.Journal(r.Scope, r.Conversation, answered, 0)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	words := snap.Keys.Content(r.request.Text, nil)
	var tries []state.Entry
	for _, e := range entries {
		request := state.RemarkOf(e.Record).Request
		otherWords := slices.ContainsFunc(since, func(m *ledger.Record) bool {
			return state.MemoryOf(m).PointID == request && state.MemoryOf(m).ContentDigest != words
		})
		if request != r.requestID && !otherWords {
			tries = append(tries, e)
		}
	}
	return tries, nil
}

// entriesOf returns the journal's entries for one request, newest first.
func entriesOf(snap *state.Snapshot, who state.Reader, request string, from int64) ([]state.Entry, error) {
	entries, err := snap.Journal(who.Scope, who.Conversation, from, 0)
	return slices.DeleteFunc(entries, func(e state.Entry) bool { return state.RemarkOf(e.Record).Request != request }), err
}

// takeApproved checks that an approval is a call's own hold, and makes the run as tainted as the one that was held.
func (r *run) takeApproved(snap *state.Snapshot, h state.Hold, approval string) (denial string, err error) {
	switch {
	case h.Record == nil || h.ID() != approval:
		return "the approval is for another call, or the policy has changed since it was held", nil
	case h.State != api.Approved:
		return fmt.Sprintf("%s is %s", approval, h.State), nil
	}
	verdict, err := snap.Get(h.VerdictPos())
	if err != nil {
		return "", err
	}
	r.seeHeld(snap, verdict)
	if r.requestID == "" {
		r.requestID = state.VerdictOf(verdict).Request
	}
	return "", nil
}
