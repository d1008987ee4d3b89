package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A Reader is whoever is shown memories. With no scope it is the operator.
type Reader struct {
	Scope        string
	Conversation string
	Shared       []string // the other scopes that it may read
}

// Scopes returns its own scope, and then the shared ones.
func (who Reader) Scopes() []string { return append([]string{who.Scope}, who.Shared...) }

// Reads reports whether it may see a scope's memories.
func (who Reader) Reads(scope string) bool {
	return who.Scope == "" || scope == who.Scope || slices.Contains(who.Shared, scope)
}

// Believes reports whether a record keeps its trust for this reader. In a shared
// scope only the host's and its tools' words do, since the rest are another user's.
func (who Reader) Believes(r *ledger.Record) bool {
	return who.Scope == "" || r.Detail.Scope == who.Scope || r.Trust == provenance.TrustedTool || r.Trust == provenance.System
}

// OtherScopes returns shared as a sorted set without own.
func OtherScopes(own string, shared []string) []string {
	shared = slices.DeleteFunc(slices.Clone(shared), func(s string) bool { return s == own })
	slices.Sort(shared)
	return slices.Compact(shared)
}
