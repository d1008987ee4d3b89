package state

import (
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/internal/ledger"
)

// A revocation's source and reason may tell of the very thing that is forgotten. Erasing them must
// not let that source back in, so the revocation is first made anew, with a digest for the name.

// A redactedName stands for a revocation's Source or Domain.
type redactedName struct {
	field  string // "source" or "domain"
	digest ledger.Key
	prefix int // how many bytes came before a final *; -1 if there was none
}

func (k *Keys) redact(field, pattern string) *redactedName {
	name, open := strings.CutSuffix(pattern, "*")
	n := &redactedName{field: field, digest: k.revokedName(name), prefix: -1}
	if open {
		n.prefix = len(name)
	}
	return n
}

func (k *Keys) revokedName(name string) ledger.Key {
	return k.l.Digest("revoked name", strings.ToLower(strings.ToUpper(name)))
}

// matches is MatchesName for a digest.
func (n *redactedName) matches(k *Keys, r *ledger.Record) bool {
	name := r.Detail.Source
	if n.field == "domain" {
		name = r.Detail.Domain
	}
	if name == "" || len(name) < n.prefix {
		return false
	}
	if n.prefix >= 0 {
		name = name[:n.prefix]
	}
	return k.revokedName(name) == n.digest
}

func (n *redactedName) store(d *ledger.Detail) {
	d.Subject, d.Names, d.Value = n.field, []ledger.Key{n.digest}, strconv.Itoa(n.prefix)
}

func redactedNameIn(d *ledger.Detail) *redactedName {
	prefix, err := strconv.Atoi(d.Value)
	if err != nil || len(d.Names) != 1 {
		return nil
	}
	return &redactedName{field: d.Subject, digest: d.Names[0], prefix: prefix}
}

// RedactRevocations returns the revocations to erase with some records: those that are limited to the
// scope, which may be zero, and those that name one of the records. What they bind stays bound.
func (b *Batch) RedactRevocations(scope ledger.Key, erased []*ledger.Record, by string) ([]*ledger.Record, error) {
	positions := SortedSet(Positions(erased))
	var found []*ledger.Record
	for r, err := range b.Under(b.Keys.AllRevocations) {
		if err != nil {
			return nil, err
		}
		t := RevocationOf(r)
		named := t.Source != "" || t.Domain != ""
		if r.Kind != ledger.Revoke || !named && t.Reason == "" {
			continue
		}
		about := scope != (ledger.Key{}) && t.ScopeDigest == scope
		if !named && len(r.Targets) > 0 {
			_, listed := slices.BinarySearch(positions, r.Targets[0])
			about = about || listed
		}
		if about {
			found = append(found, r)
		}
	}
	for _, r := range found {
		t := RevocationOf(r)
		if !t.open() || !b.Revocations.InForce(r.Pos) {
			continue
		}
		if t.Source != "" {
			t.redacted = b.Keys.redact("source", t.Source)
		} else if t.Domain != "" {
			t.redacted = b.Keys.redact("domain", t.Domain)
		}
		t.Source, t.Domain, t.Reason, t.By = "", "", "", by
		b.Revoke(t, nil)
	}
	return found, nil
}
