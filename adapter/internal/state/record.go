package state

import (
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Each kind of record uses a few of ledger.Detail's fields, and some kinds use one field for
// different things. The types in this package name what each kind holds.

// newRecord starts a record of a scope. Its position is negative until it is added.
func (k *Keys) newRecord(kind ledger.Kind, scope string, d ledger.Detail) *ledger.Record {
	d.Scope = scope
	key := k.Scope(scope)
	return &ledger.Record{Pos: -1, Kind: kind, Scope: key, Keys: []ledger.Key{key}, Detail: d}
}

// An Origin says where a text came from. It is all that a source record holds.
type Origin struct {
	Scope        string
	Conversation string
	Source       string
	Domain       string
	Via          string // the first untrusted source that its writer had seen
	Step         provenance.Step
}

// OriginOf reads the origin of a source, a memory, a fact or a verdict.
func OriginOf(r *ledger.Record) Origin {
	d := &r.Detail
	return Origin{Scope: d.Scope, Conversation: d.Conversation, Source: d.Source, Domain: d.Domain, Via: d.Via, Step: d.Step}
}

func (o Origin) detail() ledger.Detail {
	return ledger.Detail{Conversation: o.Conversation, Source: o.Source, Domain: o.Domain, Via: o.Via, Step: o.Step}
}

// NewSource starts the record of a text that a run sees and that is no memory.
func (k *Keys) NewSource(o Origin, trust provenance.Trust) *ledger.Record {
	r := k.newRecord(ledger.Source, o.Scope, o.detail())
	r.Trust = trust
	return r
}

// LabelOf returns a record's label as it was written.
func LabelOf(r *ledger.Record) provenance.Label {
	d := &r.Detail
	return provenance.Label{
		Record: ID(r.Pos), Scope: d.Scope, Source: d.Source, Domain: d.Domain, Trust: r.Trust,
		Time: r.Time.UTC(), Step: d.Step, Via: d.Via, Parents: IDs(r.Parents),
	}
}
