package state

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A Fact is a typed statement by a trusted source.
type Fact struct {
	Scope           string
	Source          string
	Domain          string
	Subject         string
	Kind            provenance.Kind
	Value           string
	StatementDigest ledger.Key // equal for a fact and its renewals
}

// FactOf reads a fact's record.
func FactOf(r *ledger.Record) Fact {
	d := &r.Detail
	return Fact{Scope: d.Scope, Source: d.Source, Domain: d.Domain, Subject: d.Subject, Kind: d.Kind, Value: d.Value, StatementDigest: d.Digest}
}

// DescribeFact returns a fact as users see it.
func DescribeFact(r *ledger.Record) api.Fact {
	d := &r.Detail
	return api.Fact{ID: ID(r.Pos), Scope: d.Scope, Domain: d.Domain, Source: d.Source, Subject: d.Subject,
		Kind: d.Kind, Value: d.Value, Trust: r.Trust, Time: r.Time.UTC(), Expires: timeOf(d.Expires)}
}

// Facts returns the live facts under a key, and the first one that is not revoked.
func (snap *Snapshot) Facts(key ledger.Key) (live []*ledger.Record, first *ledger.Record, err error) {
	standing, err := snap.unreplaced(key, func(r *ledger.Record) {
		if first == nil && !snap.Revocations.Revoked(r) {
			first = r
		}
	})
	return slices.DeleteFunc(standing, snap.Revocations.Revoked), first, err
}

// unreplaced returns the facts under a key that have not expired or been replaced, revoked ones too.
func (snap *Snapshot) unreplaced(key ledger.Key, each func(*ledger.Record)) ([]*ledger.Record, error) {
	var facts []*ledger.Record
	var replaced []int64
	for r, err := range snap.Under(key) {
		switch {
		case err != nil:
			return nil, err
		case r.Kind == ledger.Retire:
			replaced = append(replaced, r.Targets...)
		case r.Kind == ledger.Fact && !r.Erased:
			if each(r); !snap.Expired(r) {
				facts = append(facts, r)
			}
		}
	}
	slices.Sort(replaced)
	return slices.DeleteFunc(facts, func(r *ledger.Record) bool {
		_, found := slices.BinarySearch(replaced, r.Pos)
		return found
	}), nil
}
