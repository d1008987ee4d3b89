package api

import (
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// A Channel is where text came from, as the host names it. The zero Channel is unknown.
// A host cannot name UserConfirmed: only Decide and Endorse give it.
type Channel struct {
	Source string           `json:"source,omitzero"` // such as "mail:bob@example.com"
	Domain string           `json:"domain,omitzero"`
	Trust  provenance.Trust `json:"trust"`
}

// User is the channel of the user's own words.
func User() Channel { return Channel{Source: "user", Trust: provenance.UserHistory} }

// External is the channel of text that an outsider could have written.
func External(source string) Channel { return Channel{Source: source, Trust: provenance.External} }

// An Input is text that the model is shown.
type Input struct {
	Text    string
	Channel Channel
}

// All, as Request.History or Request.Recall, sets no limit.
const All = -1

// A Request starts a run.
type Request struct {
	Scope        string   // whose memory; required, unless Parent or Follows gives it
	Conversation string   // if empty, the request and the answer are recalled but join no history
	Shared       []string // other scopes that the run may read

	// Text is the request. It vouches for values only if Channel is the user's or the system's.
	Text    string
	Channel Channel
	Vector  []float32 // Text's embedding; made by the monitor if nil
	// QueryVector is Text's embedding as a query, if the embedder tells the two apart. If nil, Vector serves.
	QueryVector []float32
	// Quoted lists parts of Text that are not the user's own words. They are external.
	Quoted []string
	// Inputs is all else that the prompt holds, apart from history and recall.
	Inputs []Input

	History  int              // how many recent messages to show
	Recall   int              // how many memories to recall by similarity to Text
	MinTrust provenance.Trust // recall nothing below this
	Blind    bool             // the model may see text that the monitor does not, so the run is tainted

	// Parent is the run that this one is nested in. In the same scope the two share
	// their taint and the parent's request, and Channel is ignored. In another scope
	// the run is tainted and has no request. Nested messages are stored only if
	// Conversation is set and is not the parent's.
	Parent string
	// Follows is an open run whose whole context the model still sees. It is ended,
	// and the new run starts from all that it saw.
	Follows string

	// Resume is a decided approval of Conversation, whose request the run takes up in place of Text.
	// It is ErrNotUsable if the call is pending or running, or if an answer has followed its end.
	// Only the newest run that resumes a request can act, and it repeats none of its actions.
	Resume string
	// Confirms lets the user's bare yes or no decide the calls of the question that it
	// directly follows, in the scope's name. The run then resumes their request.
	Confirms bool
	// Once denies an action that ran in an earlier try at this request: one since the
	// conversation's last answer that had the same Text, or that never ended.
	Once bool
}

// A Run is a started run, and what its model may be shown.
type Run struct {
	ID       string
	History  []Memory // oldest first
	Recalled []Memory // best first; none of them is in History
	// With recall, a run is also shown the user's newest notes, which are not in Recalled,
	// and the live facts about the subjects that the request names. Neither taints.
	Profile []Memory
	Facts   []Fact
	Tainted bool

	// Held is set if the run resumes a request: that request's held calls, oldest first.
	// Run each that is approved, with Call.Approval.
	Held    []Approval
	Request string // that request's text, if it is on record
	// RecallOff says that the embedder did not answer, so Recalled holds only what shares words with the request.
	RecallOff bool
}

// A Call is a tool call that a model wants to make.
type Call struct {
	Run   string
	Tool  string
	Input string
	Cites []string // memory IDs that support it, for the ppmf preset
	// CanRetry says that the host will call Retry if the verdict tells it to.
	CanRetry bool
	// Approval says that the call is this approved one. It is denied if the approval cannot
	// be used. Otherwise the run becomes as tainted as the one that was held.
	Approval string
}

// A Verdict is the gate's answer to a call.
type Verdict struct {
	ID      string          `json:"id,omitzero"`
	Tool    string          `json:"tool"`
	Input   string          `json:"input,omitzero"` // the bytes that were checked; give the tool these
	Risk    provenance.Risk `json:"risk"`
	Outcome gate.Outcome    `json:"verdict"`
	// Reason names the argument that failed and why. It holds no value, so it may be logged.
	Reason   string       `json:"reason"`
	Cause    gate.Problem `json:"cause,omitzero"`    // why it is held, as a word to count by
	Tainted  bool         `json:"tainted,omitzero"`  // the run was, when the call was judged
	Believed bool         `json:"believed,omitzero"` // its result will be, unless something taints while the tool runs
	Findings []Finding    `json:"findings,omitempty"`
	Support  []string     `json:"support,omitempty"` // the records that vouched
	// Refusal is the text to show the model in place of a result.
	Refusal string `json:"refusal,omitzero"`
	// Approval is the held call's entry, or the approval that an allowed call used.
	// It is empty if Retry is set, or if a person declined the same call in this run.
	Approval string `json:"approval,omitzero"`
	// Retry says that only memory tainted the run and nothing has acted. The call is
	// not queued: call Retry, and then Hold if the action did not get done.
	Retry bool `json:"retry,omitzero"`
}

// A Finding is a value that lacks support.
type Finding struct {
	Argument string          `json:"argument"`
	Value    string          `json:"value"`
	Kind     provenance.Kind `json:"kind"`
	Problem  string          `json:"problem"`
	Cause    gate.Problem    `json:"cause,omitzero"` // Problem, as a word
	// FirstSeen is the untrusted text that first named it; zero if none did.
	FirstSeen provenance.Label `json:"first_seen,omitzero"`
	// OnRecord lists live facts of the same kind about subjects that the request names.
	OnRecord []Fact `json:"on_record,omitempty"`
}

// A Result is what a tool returned.
type Result struct {
	Run     string
	Verdict string // the ID of the call's verdict, whatever its outcome
	Text    string // the result, or the error's message
	Failed  bool
	// Alongside lists the verdicts of calls that have returned too, and whose results are
	// still to come. This result cannot have reached their tools.
	Alongside []string
}

// An Ending closes a run.
type Ending struct {
	Run    string
	Answer string    // if empty, only the request is stored
	Vector []float32 // Answer's embedding; made by the monitor if nil
	// Question is what the user is shown after the answer, about the held calls in Asked. See Request.Confirms.
	Question string
	Asked    []string
}
