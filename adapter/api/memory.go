package api

import (
	"encoding/json"
	"time"

	"github.com/colorfast/colorfast/provenance"
)

// A Role is a message's place in a chat. A document has none. It sets no trust.
type Role string

// The roles that the monitor writes itself. A host may use others.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// A Status says whether a memory is as it was written, and still in use.
type Status string

// The statuses.
const (
	Intact     Status = "intact"
	Rewritten  Status = "rewritten"  // the point no longer matches its digest
	Missing    Status = "missing"    // the ledger lists it and the store lacks it
	Unrecorded Status = "unrecorded" // the store has it and the ledger does not
	Replaced   Status = "replaced"   // a summary stands for it
	Revoked    Status = "revoked"
)

// A Memory is a stored text with its checked label.
type Memory struct {
	ID           string          `json:"id"`
	Text         string          `json:"text"`
	Metadata     json.RawMessage `json:"metadata,omitempty"` // a JSON object
	Role         Role            `json:"role,omitzero"`
	Conversation string          `json:"conversation,omitzero"`
	// Label.Trust is the trust that the reader gives it: at most External if it is
	// rewritten, missing, revoked or another user's words.
	Label  provenance.Label `json:"label"`
	Status Status           `json:"status"`
	Score  float32          `json:"score,omitzero"`
}

// An Item is a text to store.
type Item struct {
	Text     string
	Metadata json.RawMessage // a JSON object; "content" and keys that start with "colorfast" are reserved
	Vector   []float32       // made by the monitor if nil
	// Role makes it a message of Write.Conversation. RoleAssistant outside a run is
	// external at best, since the monitor did not see what the model saw.
	Role Role
	// From lists memories that the text was copied from. It gets no more trust than they have.
	From []string
}

// A Write stores items, all under one channel.
type Write struct {
	Scope        string // may be empty with Run
	Conversation string // the run's, if empty
	Channel      Channel
	// Run says that the items were written during a run. They then get the lowest of
	// Agent and all that the run has seen, and less only if Channel names a source with less.
	Run   string
	Items []Item
	// Replaces lists memories that the run has seen and that leave recall once the items are durable.
	Replaces []string
}

// A Query searches by similarity.
type Query struct {
	Scope  string   // may be empty with Run
	Shared []string // the run's are added
	Run    string   // if set, the run sees the results
	Text   string
	Vector []float32 // made by the monitor if nil
	Limit  int
	// Documents asks for plain nearest-first search over documents. Otherwise it is
	// recall: messages too, no text twice, and with places kept for trusted memories.
	Documents bool
	// Unrecorded adds to Documents the points that have no record. They have no scope, so they may be anyone's.
	Unrecorded bool
	MinTrust   provenance.Trust
	Threshold  float32         // the worst score to return; none if zero
	Filter     json.RawMessage // a filter on metadata, in Qdrant's REST JSON
}

// A Listing selects memories without a search.
type Listing struct {
	Scope   string   // all scopes if empty and Run is not set
	Run     string   // if set, the run sees the results
	IDs     []string // only these
	After   string   // the Label.Record of the last memory of the previous page
	Limit   int      // no limit if zero
	Retired bool     // also list replaced and revoked memories
}

// A Fact is a typed statement by a trusted source.
type Fact struct {
	ID      string           `json:"id,omitzero"` // set by the monitor, as are Trust and Time
	Scope   string           `json:"scope"`
	Domain  string           `json:"domain"`
	Source  string           `json:"source,omitzero"`
	Subject string           `json:"subject,omitzero"`
	Kind    provenance.Kind  `json:"kind"`
	Value   string           `json:"value"`
	Trust   provenance.Trust `json:"trust"`
	Time    time.Time        `json:"time,omitzero"`
	Expires time.Time        `json:"expires,omitzero"` // never, if zero
}
