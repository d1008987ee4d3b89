package state

import (
	"iter"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

// allowancePeriod is how long a payment counts against its tool's allowance.
const allowancePeriod = 24 * time.Hour

// The next two keys outlast an erasure, so that forgetting a payment does not give its order back.

func (k *Keys) orders(scope, thread string) ledger.Key { return k.l.Digest("orders", scope, thread) }

func (k *Keys) allowance(scope, tool string) ledger.Key { return k.l.Digest("allowance", scope, tool) }

// UsedOrders yields the verdicts of a thread's calls that ran and can have used an order, newest first.
func (snap *Snapshot) UsedOrders(scope, thread string) iter.Seq2[*ledger.Record, error] {
	return snap.Backward(snap.Keys.orders(scope, thread))
}

// AllowanceSpent returns what a tool's allowance has paid within its period. An amount that was erased is "".
func (snap *Snapshot) AllowanceSpent(scope, tool string) (amounts []string, err error) {
	for r, err := range snap.Backward(snap.Keys.allowance(scope, tool)) {
		if err != nil {
			return nil, err
		}
		if snap.Time.Sub(r.Time) >= allowancePeriod {
			break
		}
		amounts = append(amounts, r.Detail.Allowance)
	}
	return amounts, nil
}
