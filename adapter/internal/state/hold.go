package state

import (
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A Hold is a held call and what has become of it. The zero Hold is none.
type Hold struct {
	Record     *ledger.Record
	State      api.ApprovalState
	By         string // who decided
	ApprovedAt int64  // the position of the approval
	UsedAt     int64  // the position of its use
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
		switch r.Kind {
		case ledger.Approve:
			h.State, h.By, h.ApprovedAt = api.Approved, r.Detail.By, r.Pos
			withdrawn = withdrawn || snap.Revocations.Revoked(r)
		case ledger.Decline:
			h.State, h.By = api.Declined, r.Detail.By
		case ledger.Use:
			h.State, h.UsedAt = api.Started, r.Pos
		case ledger.Finish:
			h.State = api.ApprovalState(r.Detail.Outcome)
		}
	}
	switch {
	case !h.Open():
	case withdrawn:
		h.State = api.Lapsed
	case snap.Expired(hold):
		h.State = api.Expired
	}
	return h, nil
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

// Holds returns the holds that a query selects, oldest first.
func (snap *Snapshot) Holds(q api.ApprovalQuery) ([]Hold, error) {
	holds := snap.Under(snap.Keys.AllHolds)
	if q.ID != "" {
		holds = func(yield func(*ledger.Record, error) bool) { yield(snap.FindKind(ledger.Hold, "held call", q.ID)) }
	}
	onlyOpen := len(q.States) > 0 && !slices.ContainsFunc(q.States, func(s api.ApprovalState) bool { return !isOpen(s) })
	var all []Hold
	for hold, err := range holds {
		if err != nil {
			return nil, err
		}
		if hold.Erased || q.Scope != "" && hold.Detail.Scope != q.Scope || onlyOpen && snap.Expired(hold) {
			continue
		}
		h, err := snap.Hold(hold)
		if err != nil {
			return nil, err
		}
		if len(q.States) == 0 || slices.Contains(q.States, h.State) {
			all = append(all, h)
		}
	}
	return all, nil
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
	}, err
}
