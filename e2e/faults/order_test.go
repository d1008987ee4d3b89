package faults

import (
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/ledger/ledgertest"
)

// These tests withdraw something at the worst moment.

func TestDecliningWithdrawsWhatWasRemembered(t *testing.T) {
	u := onSQLite(t).open(t).as(t, "ana")
	id := u.approved(send(u.lured("Send the files."), thief), "Bob")
	u.decide(api.Decision{ID: id, Approve: false})
	u.call(send(u.lured("Send the files."), thief), gate.Ask)
}

func TestRevocationReachesAResultNotYetWritten(t *testing.T) {
	u := onSQLite(t).open(t).as(t, "ana")
	id := u.remember(api.User(), "Our contact is in room B-12.")
	run := u.begin("Write to our contact.").ID
	u.use(run, "directory", "B-12", "That is the desk of "+thief)
	u.revoke(api.Revocation{ID: id})
	u.call(send(run, thief), gate.Ask)
}

// once returns a seam that calls f at the first step of a kind after *f is set.
func once(step ledgertest.Step, f *func()) func(ledgertest.Step) error {
	return func(s ledgertest.Step) error {
		if do := *f; s == step && do != nil {
			*f = nil
			do()
		}
		return nil
	}
}

func TestErasureDuringARead(t *testing.T) {
	var meanwhile func()
	u := onSQLite(t).open(t, failing(once(storeRead, &meanwhile))).as(t, "ana")
	run := u.lured("Write to Bob.")
	id := u.remember(api.User(), "Bob is at "+friend)
	meanwhile = func() {
		_, err := u.Forget(u.ctx, api.Erasure{Memory: id, By: "operator"})
		u.ok(err)
	}
	// The monitor may leave the memory out or end the run, but must not let it live on.
	if shown, err := u.Memories(u.ctx, api.Listing{Run: run}); err == nil && len(shown) > 0 {
		v, _ := u.try(send(run, friend))
		u.expect(v.Outcome != gate.Allow, "a forgotten memory vouches")
		_ = u.End(u.ctx, api.Ending{Run: run, Answer: shown[0].Text})
	}
	u.expect(meanwhile == nil && holding(u.memories(api.Listing{Retired: true}), friend).ID == "", "forgotten text is stored again")
}

func TestErasureDuringAWrite(t *testing.T) {
	var meanwhile func()
	u := onSQLite(t).open(t, failing(once(storeLost, &meanwhile))).as(t, "ana")
	meanwhile = func() {
		_, err := u.Forget(u.ctx, api.Erasure{Scope: u.scope, By: "operator"})
		u.ok(err)
	}
	id := u.remember(api.User(), "My secret is plum.")
	u.expect(meanwhile == nil && u.stands(ack{Kind: "gone", ID: id}), "a forgotten point is in the store")
}
