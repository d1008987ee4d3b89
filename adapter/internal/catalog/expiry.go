package catalog

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A renewal gives a fact a later date, for as long as it is neither revoked nor erased.
type renewal struct {
	pos     pos
	expires int64
}

// renew adds a renewal to its facts, in place of those that have run out.
func (x *index) renew(r *ledger.Record) {
	for _, target := range r.Targets {
		if fact := x.contents[x.rows[target].content].fact; fact != nil {
			fact.renewals = slices.DeleteFunc(fact.renewals, func(old renewal) bool { return old.expires <= r.Time.UnixMicro() })
			fact.renewals = append(fact.renewals, renewal{pos(r.Pos), state.RenewedUntil(r).UnixMicro()})
		}
	}
}

// expired reports whether a record is a fact whose time is up.
func (x *index) expired(snap *state.Snapshot, p pos) bool {
	fact := x.contents[x.rows[p].content].fact
	return fact != nil && snap.ExpiredAt(fact.scope, int64(p), fact.expires) && !slices.ContainsFunc(fact.renewals, func(r renewal) bool {
		return !x.rows[r.pos].is(revoked|erased) && !snap.ExpiredAt(fact.scope, int64(r.pos), r.expires)
	})
}
