package gate

// An Outcome is what happens to a call. Anything but Allow keeps the tool from running.
type Outcome string

// The outcomes.
const (
	Allow Outcome = "allow"
	Ask   Outcome = "ask"  // a person may let it through
	Deny  Outcome = "deny" // no approval can fix it
)
