package ledger

import (
	"time"

	"github.com/colorfast/colorfast/provenance"
)

// A Key is a keyed digest or a point's UUID. Records are found by their keys.
type Key [16]byte

// A Kind says what a record is. The numbers are part of the format.
type Kind uint8

// The kinds of record.
const (
	Memory  Kind = iota + 1 // a point's label
	Source                  // text that a run saw and that is no memory
	Fact                    // a trusted source's typed statement
	Verdict                 // Targets vouched for it
	Hold                    // a call that waits for a person
	Approve                 // of the hold in Targets, as are the next three
	Decline
	Use
	Finish
	Retire  // Targets are replaced or cleared
	History // a conversation now consists of Targets
	Revoke  // Targets are withdrawn
	Lift    // the revocation in Targets is undone
	Erase   // the details of Targets are gone
	Renew   // the facts in Targets have a later date
	Roster  // Targets are the facts that stood under its key
	Marks   // what outlasts the expiry of Targets
)

var kindNames = [...]string{"invalid", "memory", "source", "fact", "verdict", "hold", "approve",
	"decline", "use", "finish", "retire", "history", "revoke", "lift", "erase", "renew", "roster", "marks"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		k = 0
	}
	return kindNames[k]
}

// A Record is one entry of the log. One that a View returns has been authenticated,
// is shared with other readers, and must not be changed.
type Record struct {
	Pos     int64 // from 0; set by Append
	Kind    Kind
	Time    time.Time // kept to the microsecond
	Scope   Key       // zero for a record of no scope
	Trust   provenance.Trust
	Parents []int64 // the records that it derives from
	Targets []int64 // the records that it acts on
	Under   []int64 // the revocations that bound it when it was written
	Keys    []Key   // lookup keys that outlast an erasure

	// The rest is erasable. The log holds only a salted hash of it.
	Erased    bool
	ValueKeys []Key // lookup keys made from users' text
	Detail    Detail
}

// Detail is the erasable content of a record. Each kind uses a few of the fields.
type Detail struct {
	Scope        string          `json:"scope,omitzero"`
	Conversation string          `json:"conv,omitzero"`
	Source       string          `json:"source,omitzero"`
	Domain       string          `json:"domain,omitzero"`
	Via          string          `json:"via,omitzero"`
	Step         provenance.Step `json:"step,omitzero"`

	Point    string `json:"point,omitzero"`
	Role     string `json:"role,omitzero"`
	Digest   Key    `json:"digest,omitzero"` // of content and metadata, a fact, a call, or a revocation's scope
	Names    []Key  `json:"names,omitempty"` // the identifiers and amounts that it vouches for
	Vouching bool   `json:"vouching,omitzero"`
	Orders   bool   `json:"orders,omitzero"` // a request whose calls are listed, so that it can order more in later turns

	Subject string          `json:"subject,omitzero"`
	Kind    provenance.Kind `json:"kind,omitzero"`
	Value   string          `json:"value,omitzero"`
	Since   int64           `json:"since,omitzero"`   // Unix microseconds
	Expires int64           `json:"expires,omitzero"` // Unix microseconds
	Covers  int64           `json:"covers,omitzero"`  // how many records a roster accounts for

	Tool     string          `json:"tool,omitzero"`
	Input    string          `json:"input,omitzero"`
	Risk     provenance.Risk `json:"risk,omitzero"`
	Outcome  string          `json:"outcome,omitzero"`
	Reason   string          `json:"reason,omitzero"`
	Findings []Finding       `json:"findings,omitempty"`
	Values   []Finding       `json:"values,omitempty"` // those of a held call that an approver can have remembered
	By       string          `json:"by,omitzero"`

	Request      string `json:"request,omitzero"` // the point ID of the user's message that led to it
	KeptForOther bool   `json:"kept,omitzero"`

	Cause     string `json:"cause,omitzero"`
	Thread    string `json:"thread,omitzero"`    // the conversation whose orders a call uses, if not its own
	Allowance string `json:"allowance,omitzero"` // the amount that the tool's allowance paid
	Traced    bool   `json:"traced,omitzero"`    // ValueKeys list all that stood unvouched in its arguments
}

// A Finding is a value of a held call that lacked support.
type Finding struct {
	Argument  string          `json:"arg"`
	Value     string          `json:"value"`
	Kind      provenance.Kind `json:"kind"`
	Problem   string          `json:"problem"`
	Cause     string          `json:"cause,omitzero"`
	FirstSeen []int64         `json:"first,omitempty"` // at most one record
	OnRecord  []int64         `json:"facts,omitempty"`
}
