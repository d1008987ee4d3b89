package api

import (
	"time"

	"github.com/colorfast/colorfast/provenance"
)

// An ApprovalState is how far a held call has come.
type ApprovalState string

// The states. Only Pending and Approved can lead to a run.
const (
	Pending  ApprovalState = "pending"
	Approved ApprovalState = "approved"
	Declined ApprovalState = "declined"
	Expired  ApprovalState = "expired"
	Lapsed   ApprovalState = "lapsed"  // it rests on something revoked
	Started  ApprovalState = "started" // used; still running, or unknown whether the tool ran
	Done     ApprovalState = "done"
	Failed   ApprovalState = "failed"
)

// An Approval is a held call and what a person made of it.
type Approval struct {
	ID           string          `json:"id"`
	State        ApprovalState   `json:"state"`
	Scope        string          `json:"scope"`
	Conversation string          `json:"conversation,omitzero"`
	Tool         string          `json:"tool"`
	Input        string          `json:"input"` // the exact bytes; show them with provenance.Visible
	Risk         provenance.Risk `json:"risk"`
	Reason       string          `json:"reason"`
	Findings     []Finding       `json:"findings,omitempty"`
	Verdict      string          `json:"verdict"` // the verdict that held it
	Time         time.Time       `json:"time"`
	Expires      time.Time       `json:"expires"`
	By           string          `json:"by,omitzero"`

	DeclineReason string `json:"decline_reason,omitzero"`
	// Request is the ID of the user's message. The held calls of one turn share it.
	Request string `json:"request,omitzero"`
	// KeptForOther says that the policy does not let the user decide it in the chat.
	KeptForOther bool `json:"kept_for_other,omitzero"`
}

// An ApprovalQuery selects held calls. Empty fields match all.
type ApprovalQuery struct {
	ID     string
	Scope  string
	Tool   string // a final * stands for any rest
	States []ApprovalState

	Order   ApprovalOrder // OrderTime if empty
	Reverse bool
	After   string // the ID of the last call of the previous page
	Limit   int    // no limit if zero
}

// An ApprovalOrder sorts held calls. Those that tie stand oldest first.
type ApprovalOrder string

// The orders.
const (
	OrderTime  ApprovalOrder = "time"
	OrderRisk  ApprovalOrder = "risk" // the highest first
	OrderScope ApprovalOrder = "scope"
	OrderTool  ApprovalOrder = "tool"
)

// An ApprovalCount is the number of one user's held calls to one tool that are in one state.
type ApprovalCount struct {
	Scope string        `json:"scope"`
	Tool  string        `json:"tool"`
	State ApprovalState `json:"state"`
	Count int           `json:"count"`
}

// A Decision is a person's answer to a held call.
type Decision struct {
	ID      string
	Approve bool
	By      string // who decided; required
	Reason  string // why it is declined, in at most MaxName bytes; the model is told
	// If is the state in which the person saw the call. If it is in another by now, the
	// decision fails with ErrNotUsable. Without it, declining takes back an approval.
	If ApprovalState
	// Remember is a subject of at most six words, such as "Acme". If set, the call's
	// values, amounts aside, become user-confirmed facts about it.
	Remember string
	For      time.Duration // how long those facts last; 400 days if zero
}
