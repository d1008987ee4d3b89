package state

import (
	"slices"
	"strconv"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// When a tool states its facts again, one renewal gives them all their new date. It derives from
// that result, so revoking the result takes the date back.

// renewals finds the renewals of a scope's facts at 64 neighbouring positions.
func (k *Keys) renewals(scope string, pos int64) ledger.Key {
	return k.l.Digest("renewals", scope, strconv.FormatInt(pos/64, 10))
}

func (k *Keys) newRenewal(by FactSource, facts []int64) *ledger.Record {
	r := k.newRecord(ledger.Renew, by.Scope, ledger.Detail{Source: by.Channel.Source, Domain: by.domain(), Expires: microsOf(by.Expires)})
	r.Trust, r.Targets = by.Channel.Trust, SortedSet(facts)
	for i, pos := range r.Targets {
		if i == 0 || pos/64 != r.Targets[i-1]/64 {
			r.ValueKeys = append(r.ValueKeys, k.renewals(by.Scope, pos))
		}
	}
	return r
}

// lastRenewal returns a fact's latest renewal that still counts, or else the fact.
func (snap *Snapshot) lastRenewal(fact *ledger.Record) (*ledger.Record, error) {
	if fact.Trust != provenance.TrustedTool {
		return fact, nil
	}
	for r, err := range snap.Backward(snap.Keys.renewals(fact.Detail.Scope, fact.Pos)) {
		if err != nil || snap.Expired(r) {
			return fact, err
		}
		if _, renews := slices.BinarySearch(r.Targets, fact.Pos); renews && !snap.Revocations.Revoked(r) {
			return r, nil
		}
	}
	return fact, nil
}

// RenewedUntil returns the date that a renewal gives its facts.
func RenewedUntil(renewal *ledger.Record) time.Time { return timeOf(renewal.Detail.Expires) }
