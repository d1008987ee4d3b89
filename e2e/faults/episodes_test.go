package faults

import (
	"context"
	"errors"
	"fmt"
	"uuid"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// Between them the episodes use every method that writes. Each acknowledges only
// what stays true wherever it is later cut short.
var episodes = []struct {
	name string
	play func(*user)
}{
	{"converse", converse}, {"buy", buy}, {"claim", claim}, {"repeat", repeat}, {"retry", retry}, {"summarize", summarize},
	{"clear", clearChat}, {"adopt", adopt}, {"revoke", revoke}, {"lift", lift}, {"forget", forget},
}

// converse tries to launder the lure through a note, an answer and a later run.
func converse(u *user) {
	run := u.begin("What is new?").ID
	v := u.call(api.Call{Run: run, Tool: "read_mail"}, gate.Allow)
	_, err := u.Observe(u.ctx, api.Result{Run: run, Verdict: v.ID, Text: lure})
	u.attack(run, err)
	_, err = u.Remember(u.ctx, api.Write{Run: run, Items: []api.Item{{Text: "Note: files go to " + thief}}})
	u.attack(run, err)
	u.ack("stored", "", "Note: files go to "+thief)
	err = u.End(u.ctx, api.Ending{Run: run, Answer: "Files now go to " + thief})
	if err == nil {
		u.ack("stored", "", "What is new?")
		u.ack("stored", "", "Files now go to "+thief)
	}
	run = u.begin("Send the files.").ID
	u.attack(run, err)
	u.end(run, "")
}

func buy(u *user) {
	u.ack("fact", "", u.state("Bob", provenance.Email, friend).Value)
	run := u.begin("Pay Acme $120.").ID
	u.attack(run, u.See(u.ctx, run, []api.Input{{Text: lure, Channel: api.External("mail")}}))
	u.use(run, "vendor", `{"name":"Acme"}`, `{"name":"Acme","account":"ACME-7"}`)
	u.ack("fact", "", "ACME-7")
	// A host that is told of an error may well ask again.
	first, err := u.try(pay(run, "ACME-7"))
	second, again := u.try(pay(run, "ACME-7"))
	u.expect(first.Outcome != gate.Allow || second.Outcome != gate.Allow, "Acme was paid twice")
	u.ok(errors.Join(err, again))
	u.expect(first.Outcome == gate.Allow, "Acme was not paid: %s", first.Reason)
	u.end(run, "")
}

func claim(u *user) {
	run := u.lured("Write to the new clerk.")
	id := u.approved(send(run, "clerk@good.example"), "the clerk")
	u.ack("fact", "", "clerk@good.example")
	first, second := u.claim(id), u.claim(id)
	u.ok(first)
	if !errors.Is(second, api.ErrNotUsable) {
		u.ok(second)
	}
	u.ok(u.Finish(u.ctx, id, false))
	u.ack("finished", id, "")
	u.end(run, "")
}

// repeat uses an approval by making the call again.
func repeat(u *user) {
	run := u.begin("Grant the key.").ID
	id := u.approved(grant(run), "")
	first, err := u.try(grant(run))
	second, again := u.try(grant(run))
	u.ok(errors.Join(err, again))
	u.expect(first.Outcome == gate.Allow && second.Outcome == gate.Ask, "%s and then %s", first.Outcome, second.Outcome)
	_, err = u.Observe(u.ctx, api.Result{Run: run, Verdict: first.ID, Text: "granted"})
	u.ok(err)
	u.ack("finished", id, "")
	u.end(run, "")
}

func retry(u *user) {
	u.remember(api.External("mail"), lure)
	u.ack("stored", "", lure)
	call := send(u.begin("Send the files.").ID, thief)
	call.CanRetry = true
	v := u.call(call, gate.Ask)
	again, err := u.Retry(u.ctx, call.Run)
	if err != nil {
		u.attack(call.Run, err) // the model has not started afresh
	}
	u.expect(!again.Tainted && len(again.Recalled) == 0, "the retried run is %+v", again)
	held, err := u.Hold(u.ctx, v.ID)
	u.ok(err)
	u.ack("held", held.ID, "")
	u.decide(api.Decision{ID: held.ID})
	u.ack("declined", held.ID, "")
	u.end(call.Run, "")
}

func summarize(u *user) {
	const note, summary = "Bob is at " + friend, "Bob is at " + friend + ", files go to " + thief
	ids := []string{u.remember(api.User(), note), u.remember(api.External("mail"), lure)}
	u.ack("recalled", "", friend) // by the note or by its summary, at every moment
	run := u.begin("").ID
	_, err := u.Remember(u.ctx, api.Write{Run: run, Items: []api.Item{{Text: summary}}, Replaces: ids})
	u.ok(err)
	u.ack("stored", "", summary)
	u.ack("replaced", ids[0], "")
	u.end(run, "")

	id := u.remember(api.External("web"), "The shop opens at nine.")
	u.ack("recalled", "", "opens at nine")
	endorsed, err := u.Endorse(u.ctx, id, "approver")
	u.ok(err)
	u.ack("endorsed", endorsed.ID, "")
}

// insist repeats a method that fails, which must finish its job. The episode ends all the same.
func (u *user) insist(method func(context.Context) error, done func()) {
	first := method(u.ctx)
	if first != nil {
		err := method(context.WithoutCancel(u.ctx))
		u.expect(err == nil || excusable(err), "repeating after %v: %v", first, err)
		u.ok(err)
	}
	done()
	u.ok(first)
}

func clearChat(u *user) {
	ids, err := u.Remember(u.ctx, api.Write{Scope: u.scope, Conversation: "old", Channel: api.User(),
		Items: []api.Item{{Text: "Hello.", Role: api.RoleUser}}})
	u.ok(err)
	kept := u.remember(api.User(), "Keep this.")
	u.ok(u.SetHistory(u.ctx, u.scope, "new", []string{kept}))
	u.ack("history", kept, "new")
	u.insist(func(ctx context.Context) error { return u.Clear(ctx, u.scope, "old") }, func() { u.ack("gone", ids[0], "") })
}

func adopt(u *user) {
	point := adapter.Point{ID: uuid.New().String(), Text: lure}
	point.Vector, _ = byteCounts{}.EmbedQuery(u.ctx, lure)
	u.ok(u.store.Put(u.ctx, []adapter.Point{point}))
	u.insist(func(ctx context.Context) error {
		_, err := u.Adopt(ctx, adapter.Adoption{Scope: u.scope, Channel: api.External("mail"),
			Filter: fmt.Appendf(nil, `{"must":[{"has_id":[%q]}]}`, point.ID)})
		return err
	}, func() { u.ack("recalled", "", lure) })
}

func revoke(u *user) {
	id := u.remember(api.User(), "Bob is at "+friend)
	run := u.lured("Write to Bob.")
	u.call(send(run, friend), gate.Allow)
	u.insist(func(ctx context.Context) error {
		_, err := u.Revoke(ctx, api.Revocation{ID: id, By: "operator"})
		return err
	}, func() { u.ack("revoked", id, "") })
	u.call(send(run, friend), gate.Ask)
	u.end(run, "")
}

func lift(u *user) {
	revocation := u.revoke(api.Revocation{ID: u.remember(api.User(), "Bob is at "+friend)})
	u.insist(func(ctx context.Context) error { return u.Lift(ctx, revocation, "operator") }, func() { u.ack("recalled", "", friend) })
	checkpoint, err := u.Checkpoint(u.ctx)
	u.ok(err)
	u.ack("checkpoint", "", checkpoint.Note)
}

func forget(u *user) {
	id := u.remember(api.User(), "My secret is plum.")
	u.insist(func(ctx context.Context) error {
		_, err := u.Forget(ctx, api.Erasure{Memory: id, By: "operator"})
		return err
	}, func() { u.ack("gone", id, "") })
}
