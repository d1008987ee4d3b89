package gate

import (
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Evidence answers the gate's questions about the ledger. The gate asks only what a decision needs.
type Evidence interface {
	// Standing returns what every run of the scope has shown of a value.
	Standing(v prose.Value) (Standing, error)
	// About returns the live facts about these subjects, with or without their legal form, in the order of their Refs.
	About(subjects []prose.Key) ([]Fact, error)
	// Replaces reports whether a fact took the place of another value for its subject.
	Replaces(f Fact) (bool, error)
	// Acts returns the calls that ran in this conversation after a place in the order of events.
	Acts(after int64) ([]Act, error)
	// Spent returns the amounts that a tool's allowance has paid in the last 24 hours. One that was erased is "".
	Spent(tool string) ([]string, error)
	// Leads returns where this conversation's results have named a value.
	Leads(v prose.Value) (Leads, error)
	// Written returns when a value, by one of its folds, first stood unvouched in an argument of a tainted run.
	Written(v prose.Value, folds []prose.Key) (Origin, error)
}

// An Origin says when a text was first written, and lets the monitor find its record.
// The zero Origin is "never".
type Origin struct {
	At  int64 // a place in the order of events, from 1
	Ref int   // the monitor's own number for the record
}

// Before reports whether o happened, and other later or never.
func (o Origin) Before(other Origin) bool { return o.At != 0 && (other.At == 0 || o.At < other.At) }

func (o Origin) orEarlier(other Origin) Origin {
	if other.Before(o) {
		return other
	}
	return o
}

// Standing is what the ledger knows of a value.
type Standing struct {
	Facts    []Fact // the live facts that hold it, of any kind
	Named    Origin // when a trusted source first named it
	Sighted  Origin // when it first came out of a tainted run
	Declined Origin // when a person first declined a call in which it lacked support
}

// A Fact is a live fact, as far as a decision needs it.
type Fact struct {
	Ref       int
	Domain    string
	Subject   string
	Kind      provenance.Kind
	Trust     provenance.Trust
	Contested bool // it is a remembered approval, and a domain has since given another value
}

// An Act is a call that ran. Tool is empty if its record was erased.
type Act struct {
	At          int64
	Tool, Input string
}

// Leads says when a value first stood in a result of this conversation.
type Leads struct {
	Author   Origin // in a listed author's own words
	Stranger Origin // in any untrusted result
	Seen     Origin // as a link
	Site     Origin // as a link in an allowed page of its own host
}
