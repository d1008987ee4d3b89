package state

import (
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A Revocation's terms say which records it binds besides those that it lists.
type Revocation struct {
	Source      string
	Domain      string
	Statements  []ledger.Key // of revoked facts, which stay revoked when their tool states them again
	ScopeDigest ledger.Key   // zero for every scope
	Since       time.Time
	Until       time.Time

	By     string
	Reason string
}

// RevocationOf reads a revocation's record.
func RevocationOf(r *ledger.Record) Revocation {
	d := &r.Detail
	return Revocation{
		Source: d.Source, Domain: d.Domain, Statements: d.Names, ScopeDigest: d.Digest,
		Since: timeOf(d.Since), Until: timeOf(d.Expires), By: d.By, Reason: d.Reason,
	}
}

// Matches reports whether the terms cover a record.
func (t *Revocation) Matches(r *ledger.Record) bool {
	at, since, until := r.Time.UnixMicro(), microsOf(t.Since), microsOf(t.Until)
	switch {
	case r.Kind != ledger.Memory && r.Kind != ledger.Source && r.Kind != ledger.Fact,
		t.ScopeDigest != (ledger.Key{}) && t.ScopeDigest != r.Scope,
		since != 0 && at < since,
		until != 0 && at >= until:
		return false
	case t.Source != "":
		return MatchesName(t.Source, r.Detail.Source)
	case t.Domain != "":
		return MatchesName(t.Domain, r.Detail.Domain)
	}
	return r.Kind == ledger.Fact && r.Trust == provenance.TrustedTool && slices.Contains(t.Statements, FactOf(r).StatementDigest)
}

// MatchesName compares in any letter case, as tools and hosts are. A final * stands for any rest.
func MatchesName(pattern, name string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok && len(name) >= len(prefix) {
		return name != "" && strings.EqualFold(prefix, name[:len(prefix)])
	}
	return strings.EqualFold(pattern, name)
}

// Revoke withdraws the records at targets, and whatever matches the terms.
func (b *Batch) Revoke(t Revocation, targets []int64) *ledger.Record {
	return b.control(ledger.Revoke, ledger.Detail{
		Source: t.Source, Domain: t.Domain, Names: t.Statements, Digest: t.ScopeDigest,
		Since: microsOf(t.Since), Expires: microsOf(t.Until), By: t.By, Reason: t.Reason,
	}, targets)
}

// Lift undoes a revocation, if it is in force.
func (b *Batch) Lift(revocation *ledger.Record, by string) {
	if b.Revocations.active[revocation.Pos] {
		b.control(ledger.Lift, ledger.Detail{By: by}, []int64{revocation.Pos})
	}
}

// Erase removes the details of the records at targets.
func (b *Batch) Erase(targets []int64, by string) *ledger.Record {
	return b.control(ledger.Erase, ledger.Detail{By: by}, targets)
}

// control appends a revocation, a lift or an erasure. It belongs to no scope, so that it is never erased.
func (b *Batch) control(kind ledger.Kind, d ledger.Detail, targets []int64) *ledger.Record {
	r := &ledger.Record{Kind: kind, Targets: targets, Keys: []ledger.Key{b.Keys.AllControls}, Detail: d}
	if kind != ledger.Erase {
		r.Keys = append(r.Keys, b.Keys.AllRevocations)
	}
	return b.Add(r)
}
