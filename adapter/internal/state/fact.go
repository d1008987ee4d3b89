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

// DescribeRenewed is DescribeFact with the date that renewals have given the fact.
func (snap *Snapshot) DescribeRenewed(r *ledger.Record) (api.Fact, error) {
	until, err := snap.lastRenewal(r)
	return term{r, until}.describe(), err
}

func (t term) describe() api.Fact {
	f := DescribeFact(t.fact)
	f.Expires = timeOf(t.until.Detail.Expires)
	return f
}

// ListFacts returns the live facts of a scope, or of all if it is empty, oldest first.
func (snap *Snapshot) ListFacts(scope string) (list []api.Fact, _ error) {
	key := snap.Keys.AllFacts
	if scope != "" {
		key = snap.Keys.Scope(scope)
	}
	var facts []*ledger.Record
	replaced := map[int64]bool{}
	for r, err := range snap.Backward(key) {
		switch {
		case err != nil:
			return nil, err
		case r.Kind == ledger.Retire && len(r.Targets) == 1:
			replaced[r.Targets[0]] = true
		case r.Kind == ledger.Fact && !replaced[r.Pos]:
			facts = append(facts, r)
		}
	}
	terms, err := snap.termsOf(facts)
	for _, t := range slices.Backward(terms) {
		if snap.live(t) {
			list = append(list, t.describe())
		}
	}
	return list, err
}
