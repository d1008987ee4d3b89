package faults

import (
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// In these tests another monitor acts at the worst moment.

func TestErasureBetweenALabelAndItsPoint(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		operator := at.open(t)
		armed, erased := false, false
		u := at.open(t, failing(func(s ledgertest.Step) (err error) {
			if armed && s == storeLost {
				_, err = operator.Forget(t.Context(), api.Erasure{Scope: "ana", By: "operator"})
				armed, erased = false, true
			}
			return err
		})).as(t, "ana")
		armed = true
		id := u.remember(api.User(), "My secret is plum.")
		u.expect(erased && u.stands(ack{Kind: "gone", ID: id}), "a forgotten point is in the store")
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
