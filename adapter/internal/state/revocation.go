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
	redacted    *redactedName // in place of Source or Domain

	By     string
	Reason string
}

// RevocationOf reads a revocation's record.
func RevocationOf(r *ledger.Record) Revocation {
	d := &r.Detail
	t := Revocation{
		Source: d.Source, Domain: d.Domain, Statements: d.Names, ScopeDigest: d.Digest,
		Since: timeOf(d.Since), Until: timeOf(d.Expires), By: d.By, Reason: d.Reason,
	}
	if t.redacted = redactedNameIn(d); t.redacted != nil {
		t.Statements = nil
	}
	return t
}

// open reports whether the terms can match records that the revocation does not list.
func (t *Revocation) open() bool {
	return t.Source != "" || t.Domain != "" || t.redacted != nil || len(t.Statements) > 0
}

// Matches reports whether the terms cover a record, by its date.
func (t *Revocation) Matches(k *Keys, r *ledger.Record) bool {
	return t.overlaps(r.Time, r.Time) && t.Names(k, r)
}

// overlaps reports whether some moment from one time to another is in the terms' range.
func (t *Revocation) overlaps(from, to time.Time) bool {
	since, until := microsOf(t.Since), microsOf(t.Until)
	return (since == 0 || to.UnixMicro() >= since) && (until == 0 || from.UnixMicro() < until)
}

// Names reports whether the terms cover a record, time aside.
func (t *Revocation) Names(k *Keys, r *ledger.Record) bool {
	switch {
	case r.Kind != ledger.Memory && r.Kind != ledger.Source && r.Kind != ledger.Fact,
		t.ScopeDigest != (ledger.Key{}) && t.ScopeDigest != r.Scope:
		return false
	case t.redacted != nil:
		return t.redacted.matches(k, r)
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
	d := ledger.Detail{
		Source: t.Source, Domain: t.Domain, Names: t.Statements, Digest: t.ScopeDigest,
		Since: microsOf(t.Since), Expires: microsOf(t.Until), By: t.By, Reason: t.Reason,
	}
	if t.redacted != nil {
		t.redacted.store(&d)
	}
	return b.control(ledger.Revoke, d, targets)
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

// control appends a revocation, a lift or an erasure. It belongs to no scope.
func (b *Batch) control(kind ledger.Kind, d ledger.Detail, targets []int64) *ledger.Record {
	r := &ledger.Record{Kind: kind, Targets: targets, Keys: []ledger.Key{b.Keys.AllControls}, Detail: d}
	if kind != ledger.Erase {
		r.Keys = append(r.Keys, b.Keys.AllRevocations)
	}
	return b.Add(r)
}
