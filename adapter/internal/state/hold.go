package state

import (
	"fmt"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A Hold is a held call and what has become of it. The zero Hold is none.
type Hold struct {
	Record     *ledger.Record
	State      api.ApprovalState
	By         string // who decided
	DecidedAt  time.Time
	ApprovedAt int64 // the position of the approval
	UsedAt     int64 // the position of its use
	StepAt     int64 // the position of its last step; zero if it is undecided

	DeclineReason string
}

// ID returns the name by which a person decides the hold.
func (h Hold) ID() string { return ID(h.Record.Pos) }

// VerdictPos returns the position of the verdict that held the call.
func (h Hold) VerdictPos() int64 { return h.Record.Targets[0] }

// Open reports whether the hold can still lead to a run.
func (h Hold) Open() bool { return isOpen(h.State) }

func isOpen(s api.ApprovalState) bool { return s == api.Pending || s == api.Approved }

// Unusable returns the error for a step that the hold's state does not allow.
func (h Hold) Unusable() error {
	return fmt.Errorf("%w: %s is %s", api.ErrNotUsable, h.ID(), h.State)
}

// Hold follows a hold's record to its present state.
func (snap *Snapshot) Hold(hold *ledger.Record) (Hold, error) {
	h := Hold{Record: hold, State: api.Pending}
	withdrawn := hold.Erased || snap.Revocations.Revoked(hold)
	for r, err := range snap.Under(snap.Keys.Hold(hold.Pos)) {
		if err != nil {
			return Hold{}, err
		}
		if state, isStep := stateAfter(r); isStep {
			h.State = state
		}
		h.StepAt = r.Pos
		switch r.Kind {
		case ledger.Approve:
			h.By, h.DecidedAt, h.ApprovedAt = r.Detail.By, r.Time, r.Pos
			withdrawn = withdrawn || snap.Revocations.Revoked(r)
		case ledger.Decline:
			h.By, h.DecidedAt, h.DeclineReason = r.Detail.By, r.Time, r.Detail.Reason
		case ledger.Use:
			h.UsedAt = r.Pos
		}
	}
	h.State = settle(h.State, withdrawn, snap.Expired(hold))
	return h, nil
}

// stateAfter returns the state in which a step leaves its hold.
func stateAfter(r *ledger.Record) (_ api.ApprovalState, isStep bool) {
	switch r.Kind {
	case ledger.Approve:
		return api.Approved, true
	case ledger.Decline:
		return api.Declined, true
	case ledger.Use:
		return api.Started, true
	case ledger.Finish:
		return api.ApprovalState(r.Detail.Outcome), true
	}
	return "", false
}

// settle closes an open hold that rests on something revoked, or whose time is up.
func settle(s api.ApprovalState, withdrawn, expired bool) api.ApprovalState {
	switch {
	case isOpen(s) && withdrawn:
		return api.Lapsed
	case isOpen(s) && expired:
		return api.Expired
	}
	return s
}

// LatestHold returns the newest hold of a call. No older one can be open.
func (snap *Snapshot) LatestHold(call ledger.Key) (Hold, error) {
	for hold, err := range snap.Backward(call) {
		if err != nil {
			return Hold{}, err
		}
		return snap.Hold(hold)
	}
	return Hold{}, nil
}

// Approval returns a hold as users see it.
func (snap *Snapshot) Approval(h Hold) (api.Approval, error) {
	verdict, err := snap.Get(h.VerdictPos())
	if err != nil {
		return api.Approval{}, err
	}
	d := &verdict.Detail
	findings, err := snap.Findings(verdict)
	return api.Approval{
		ID: h.ID(), State: h.State, Scope: d.Scope, Conversation: d.Conversation, Tool: d.Tool, Input: d.Input,
		Risk: d.Risk, Reason: d.Reason, Findings: findings, Verdict: ID(verdict.Pos),
		Time: h.Record.Time.UTC(), Expires: timeOf(h.Record.Detail.Expires), By: h.By,
		DeclineReason: h.DeclineReason, Request: d.Request, KeptForOther: d.KeptForOther,
	}, err
}
