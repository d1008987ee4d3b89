package faults

import (
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// In these tests another monitor acts at the worst moment.

// The erasure deletes the point, which has no label yet. The write ends after it, and so must be whole.
func TestErasureBetweenAPointAndItsLabel(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		operator := at.open(t)
		armed, erased := false, false
		u := at.open(t, failing(func(s ledgertest.Step) (err error) {
			if armed && s == storeStored {
				_, err = operator.Forget(t.Context(), api.Erasure{Scope: "ana", By: "operator"})
				armed, erased = false, true
			}
			return err
		})).as(t, "ana")
		armed = true
		id := u.remember(api.User(), "My secret is plum.")
		all := u.memories(api.Listing{Scope: "ana"})
		u.expect(erased && len(all) == 1 && all[0].ID == id && all[0].Status == api.Intact, "the label and the point disagree: %+v", all)
	})
}

func TestAClaimedPaymentIsNotMadeAgainByItsRun(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		u := at.open(t).as(t, "ana")
		call := pay(u.lured("Pay Acme $120."), "ACME-7")
		id := u.approved(call, "Acme")
		u.ok(at.open(t).as(t, "ana").claim(id))
		u.call(call, gate.Ask)
	})
}
