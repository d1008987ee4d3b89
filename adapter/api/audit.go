package api

import (
	"time"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// An Entry is one ledger record.
type Entry struct {
	ID string `json:"id"` // such as "r12"
	// Kind is memory, source, fact, verdict, hold, approve, decline, use, finish,
	// retire, history, revoke, lift or erase.
	Kind    string           `json:"kind"`
	Label   provenance.Label `json:"label"`
	Support []string         `json:"support,omitempty"` // a verdict's vouching records, or those that any other record acts on
	Revoked bool             `json:"revoked,omitzero"`
	Erased  bool             `json:"erased,omitzero"`

	Memory  string       `json:"memory,omitzero"` // the point ID
	Text    string       `json:"text,omitzero"`   // the memory's text, in Why and Find only
	Fact    Fact         `json:"fact,omitzero"`
	Tool    string       `json:"tool,omitzero"`
	Input   string       `json:"input,omitzero"`
	Risk    string       `json:"risk,omitzero"`
	Outcome gate.Outcome `json:"verdict,omitzero"`
	Reason  string       `json:"reason,omitzero"`
	By      string       `json:"by,omitzero"`

	// Status says that a memory is rewritten or missing and, in Find, why any record is out of use.
	Status Status `json:"status,omitzero"`
	// In Find, a revocation's terms are these, and its Label's source, domain and scope.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// A LogQuery selects records. Empty fields match all.
type LogQuery struct {
	Scope        string
	Kinds        []string
	Source       string
	Tool         string
	Outcome      gate.Outcome
	Since, Until time.Time
	Newest       bool   // newest first
	After        string // the ID of the last entry of the previous page
	Limit        int    // no limit if zero
}

// A Revocation names what to withdraw: exactly one of ID, Source and Domain.
// By source or domain, it also binds later records until Until, or until it is lifted.
type Revocation struct {
	ID           string // a memory's point ID, or a record's ID
	Source       string
	Domain       string
	Scope        string // only this scope's records; all if empty
	Since, Until time.Time
	By           string // required, unless DryRun
	Reason       string
	DryRun       bool
}

// An Erasure names what to forget: a Memory, a Scope, or what is older than Before.
type Erasure struct {
	Memory string
	Scope  string
	// Before erases by age, in every scope unless one is named. It keeps live facts,
	// current notes, revocations in force and open approvals.
	Before time.Time
	By     string // required, unless DryRun
	DryRun bool
}

// An Impact lists what a revocation or an erasure reaches.
type Impact struct {
	ID        string   `json:"id,omitzero"` // the new record; empty in a dry run
	Memories  []string `json:"memories"`    // point IDs
	Facts     []string `json:"facts"`
	Approvals []string `json:"approvals"` // those that can no longer be used
	Actions   []Entry  `json:"actions"`   // allowed actions that it supported or was shown to; empty for an erasure
}

// A Checkpoint is a signed statement of the log's size and root hash.
type Checkpoint struct {
	Note      string `json:"note"`
	Size      int64  `json:"size"`
	PublicKey string `json:"public_key"`
}

// A Report is what Verify found.
type Report struct {
	Records   int64    `json:"records"`
	Points    int64    `json:"points"`
	Problems  []string `json:"problems"`  // damage to the ledger; the first names the first bad record
	Rewritten []string `json:"rewritten"` // point IDs
	Missing   []string `json:"missing"`
}

// OK reports whether nothing is damaged.
func (r Report) OK() bool { return len(r.Problems)+len(r.Rewritten)+len(r.Missing) == 0 }
