// Package api is the monitor's interface and its plain values. A local monitor
// and a plugin both implement it, and it links no database driver.
package api

import "context"

// A Monitor binds labels to text and gates tool calls on them.
// It is safe for concurrent use. An error never means that a call is allowed.
type Monitor interface {
	Runs
	Store
	Approvals
	Audit
	Queries
	Notes
	Upkeep
	Close() error
}

// Runs follows what a model is shown, and judges what it then does.
type Runs interface {
	// Begin starts a run and returns the history and memories to show the model.
	Begin(ctx context.Context, r Request) (Run, error)
	// See tells the run of more text that the model is about to be shown.
	See(ctx context.Context, run string, inputs []Input) error
	// Authorize judges a call. The verdict is durable when it returns.
	// With an error, the verdict is Deny.
	Authorize(ctx context.Context, c Call) (Verdict, error)
	// Observe takes a tool's result and returns the text to show the model.
	// With an error, the model must not be shown the result.
	Observe(ctx context.Context, r Result) (string, error)
	// Retry starts the run again without its untrusted memories, after a verdict
	// that has Retry set. The ID stays. The model must start from an empty context.
	Retry(ctx context.Context, run string) (Run, error)
	// End stores the request and the answer, and closes the run even if that fails.
	End(ctx context.Context, e Ending) error
}

// Store reads and writes memories and facts.
type Store interface {
	// Remember stores texts and returns their point IDs, in order.
	Remember(ctx context.Context, w Write) ([]string, error)
	// Search returns the nearest memories, best first.
	Search(ctx context.Context, q Query) ([]Memory, error)
	// Memories lists memories in the order of writing.
	Memories(ctx context.Context, l Listing) ([]Memory, error)
	// History returns a conversation's last messages, oldest first; all of them if last is 0.
	// Its actions and questions stand among them; see RoleAction.
	History(ctx context.Context, scope, conversation string, last int) ([]Memory, error)
	// SetHistory makes a conversation consist of these memories of the scope.
	// They keep their labels, and those left out can still be recalled.
	SetHistory(ctx context.Context, scope, conversation string, ids []string) error
	// Clear deletes a conversation's messages or, with no conversation, all of a
	// scope's memories. Facts and the audit trail stay; see Forget.
	Clear(ctx context.Context, scope, conversation string) error
	// State records a fact for the host. It replaces earlier values for the same
	// domain, subject and kind.
	State(ctx context.Context, f Fact) (Fact, error)
	// Facts lists the live facts of a scope, or of all scopes if it is empty.
	Facts(ctx context.Context, scope string) ([]Fact, error)
}

// Approvals lets a person decide held calls, from any process.
type Approvals interface {
	// Hold queues the call of a verdict that had Retry set. Other held calls are queued by Authorize.
	Hold(ctx context.Context, verdict string) (Approval, error)
	// Approvals lists held calls, oldest first.
	Approvals(ctx context.Context, q ApprovalQuery) ([]Approval, error)
	// Decide approves or declines a pending call. An approval is used by Claim,
	// or by the next Authorize of the same call.
	Decide(ctx context.Context, d Decision) (Approval, error)
	// Claim uses an approval up. The caller then runs Tool with Input, and calls Finish.
	Claim(ctx context.Context, approval string) (Approval, error)
	// Finish records how a claimed call ended.
	Finish(ctx context.Context, approval string, failed bool) error
	// Endorse writes a user-confirmed copy of a memory, in a person's name.
	Endorse(ctx context.Context, memory, by string) (Memory, error)
}

// Audit explains the ledger and repairs damage.
type Audit interface {
	// Why returns a memory's or a record's entry, and then its ancestors, nearest
	// first. Label.Parents and Support join them. It returns at most MaxLineage entries.
	Why(ctx context.Context, id string) ([]Entry, error)
	// Log lists records.
	Log(ctx context.Context, q LogQuery) ([]Entry, error)
	// Revoke withdraws records, and all that derives from them.
	Revoke(ctx context.Context, r Revocation) (Impact, error)
	// Lift undoes a revocation, by the ID that Revoke returned.
	Lift(ctx context.Context, revocation, by string) error
	// Forget erases a memory or a scope, and what was made from it.
	Forget(ctx context.Context, e Erasure) (Impact, error)
	// Checkpoint signs the log's present state.
	Checkpoint(ctx context.Context) (Checkpoint, error)
	// Verify checks the ledger and the points, and that the log extends an earlier
	// checkpoint if one is given. Damage goes into the report, not the error.
	Verify(ctx context.Context, checkpoint string) (Report, error)
}
