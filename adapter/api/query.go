package api

import (
	"context"
	"time"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// Queries answers an operator's questions. The first Review, Find or Count of a
// process reads the whole ledger and keeps an index of it in memory. Later ones
// read only what is new, and what they return.
type Queries interface {
	// CountApprovals counts the held calls that Approvals would list with no After or Limit.
	CountApprovals(ctx context.Context, q ApprovalQuery) ([]ApprovalCount, error)
	// Review returns what a person should know before making a decision. It changes
	// nothing, and of the decision it needs only the ID.
	Review(ctx context.Context, d Decision) (Review, error)
	// Find lists the records that are selected, newest first. Memories come with their text.
	Find(ctx context.Context, s Selection) ([]Entry, error)
	// Count counts what Find would list with no After or Limit, in groups, the largest first.
	Count(ctx context.Context, s Selection, by []Grouping) ([]Tally, error)
}

// A Review is a held call, set against the user's records as they are now.
type Review struct {
	// Each finding's FirstSeen is the first in all of the user's records, and its OnRecord is current.
	Approval Approval `json:"approval"`
	// Request is what the user asked. It is zero until the run has ended, and its
	// Status is Missing if the store did not give its text.
	Request    Memory      `json:"request,omitzero"`
	Together   []string    `json:"together,omitempty"` // the other held calls of that request
	Decided    time.Time   `json:"decided,omitzero"`
	LookAlikes []LookAlike `json:"look_alikes,omitempty"`
	// Adds are the facts that the decision would state or, once the call is approved,
	// that its approval stated. Replaces are those that the decision would end.
	Adds     []Fact `json:"adds,omitempty"`
	Replaces []Fact `json:"replaces,omitempty"`
}

// A LookAlike is a value that lacks support and could be mistaken for a fact's.
type LookAlike struct {
	Value string `json:"value"`
	Fact  Fact   `json:"fact"`
}

// A Selection picks records. Empty fields match all. What was erased or cleared is never picked.
type Selection struct {
	Kinds []string // as in Entry.Kind; a note is of kind "note" here, and no "memory"
	Scope string
	// Source matches a record's source, or the untrusted one behind it. A final * stands for any rest.
	Source string
	// Reached picks only what this revocation, by source or domain, would reach, and the verdicts that it supported.
	Reached Revocation
	Trust   []provenance.Trust
	// Words must all stand in a memory's text, or in a fact's subject or value, in any letter case.
	Words   string
	Current bool // nothing that is replaced, expired, revoked or lifted, and no held call that can no longer run

	// A held call and its steps have the tool and the cause of their verdict.
	Tool, Cause string
	Outcome     gate.Outcome
	Actions     bool // no call that only reads

	Since, Until time.Time
	Reverse      bool   // oldest first
	After        string // the ID of the last entry of the previous page
	Limit        int    // no limit if zero
}

// The statuses that only Find gives.
const (
	Outdated Status = "expired" // a fact whose time is up
	Lifted   Status = "lifted"  // a revocation that was undone
)

// A Grouping is a field of Tally to count by.
type Grouping string

// The groupings.
const (
	ByKind    Grouping = "kind"
	ByScope   Grouping = "scope"
	BySource  Grouping = "source"
	ByTrust   Grouping = "trust"
	ByTool    Grouping = "tool"
	ByCause   Grouping = "cause"
	ByOutcome Grouping = "verdict"
	ByDay     Grouping = "day"
)

// A Tally is the size of one group. Only the fields that were grouped by are set.
type Tally struct {
	Kind    string       `json:"kind,omitzero"`
	Scope   string       `json:"scope,omitzero"`
	Source  string       `json:"source,omitzero"`
	Trust   string       `json:"trust,omitzero"`
	Tool    string       `json:"tool,omitzero"`
	Cause   string       `json:"cause,omitzero"`
	Outcome gate.Outcome `json:"verdict,omitzero"`
	Day     string       `json:"day,omitzero"` // such as 2027-01-31, in the local zone
	Count   int          `json:"count"`
}
