package provenance

import "time"

// A Label is what the ledger says about where a text came from.
type Label struct {
	Record  string    `json:"record,omitzero"` // the ledger record, such as "r12"; empty if there is none
	Scope   string    `json:"scope,omitzero"`  // whose memory it is
	Source  string    `json:"source,omitzero"` // the channel or tool that it arrived on
	Domain  string    `json:"domain,omitzero"` // who answers for that source
	Trust   Trust     `json:"trust"`
	Time    time.Time `json:"time,omitzero"`
	Step    Step      `json:"step,omitzero"`
	Via     string    `json:"via,omitzero"`     // for derived text, the first untrusted source behind it
	Parents []string  `json:"parents,omitzero"` // the records that it was made from
}

// A Step is the operation that made a record.
type Step string

// The steps.
const (
	StepRequest  Step = "request"  // the user said it
	StepInput    Step = "input"    // the host showed it to the model
	StepResult   Step = "result"   // a tool returned it
	StepStored   Step = "stored"   // the host stored it
	StepDerived  Step = "derived"  // the model wrote it
	StepSummary  Step = "summary"  // the model wrote it to replace other memories
	StepNote     Step = "note"     // a model made it of one message of the user's, or a person corrected such a note
	StepAdopted  Step = "adopted"  // an operator labelled a point that was already there
	StepEndorsed Step = "endorsed" // a person confirmed it
	StepOutcome  Step = "outcome"  // an action ended
	StepQuestion Step = "question" // the user was asked about held calls
	StepResumed  Step = "resumed"  // a request was taken up again
)
