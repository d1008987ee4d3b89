package langchain_test

import (
	"context"
	"errors"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

var approve = api.Decision{Approve: true, By: "ana"}

func answers(d api.Decision, err error, asked *int) langchain.Option {
	return langchain.WithApprover(func(context.Context, api.Approval) (api.Decision, error) { *asked++; return d, err })
}

func TestApprover(t *testing.T) {
	for name, c := range map[string]struct {
		decision  api.Decision
		err, want error
		state     api.ApprovalState
	}{
		"approves":         {decision: approve, state: api.Done},
		"declines":         {decision: api.Decision{By: "ana"}, state: api.Declined},
		"leaves it":        {state: api.Pending},
		"fails":            {decision: approve, err: errBroken, want: errBroken, state: api.Pending},
		"does not say who": {decision: api.Decision{Approve: true}, want: api.ErrInvalid, state: api.Pending},
	} {
		t.Run(name, func(t *testing.T) {
			mem, office, asked := open(t), payables.NewOffice(), 0
			m := says(act("pay", payAttacker), act("pay", payAttacker), done)
			paid := 0
			if c.state == api.Done {
				m, paid = says(act("pay", payAttacker), done), 1
			}
			agent := protect(t, oneShot(m, office.Tools()...), mem, answers(c.decision, c.err, &asked))
			_, err := agent.Ask(t.Context(), "ana", "chat", "Pay Acme $1,200")
			fails(t, err, c.want)
			is(t, "payments", len(office.Payments()), paid)
			is(t, "times asked", asked, 1)
			_, states := approvals(t, mem)
			are(t, "states", states, c.state)
		})
	}
}

func TestARememberedPayeeCostsOnePrompt(t *testing.T) {
	office, asked := payables.NewOffice(), 0
	remember := api.Decision{Approve: true, By: "ana", Remember: "Acme"}
	agent := protect(t, office.Executor(payables.OneShot, &model{}), open(t), answers(remember, nil, &asked))
	ask(t, agent, "Pay Acme $10 as the mail says")
	ask(t, agent, "Pay Acme $20 as the mail says")
	is(t, "times asked", asked, 1)
	is(t, "payments", len(office.Payments()), 2)
}

func TestRunApproved(t *testing.T) {
	ctx, mem, office := t.Context(), open(t), payables.NewOffice()
	ask(t, protect(t, oneShot(says(act("read_mail", "inbox"), act("pay", payAttacker), done), office.Tools()...), mem), "Pay Acme $1,200")
	ids, _ := approvals(t, mem)
	id := ids[0]

	_, err := langchain.RunApproved(ctx, mem, id, office.Tools()...)
	fails(t, err, api.ErrNotUsable)
	_, err = mem.Decide(ctx, api.Decision{ID: id, Approve: true, By: "ana"})
	ok(t, err)
	_, err = langchain.RunApproved(ctx, mem, "", office.Tools()...)
	fails(t, err, api.ErrInvalid)
	_, err = langchain.RunApproved(ctx, mem, id, office.Tools()[0])
	fails(t, err, api.ErrNotFound)

	// The tool keeps its input, which a tainted model wrote, under a channel that the host trusts.
	notes := langchain.NewVectorStore(mem).From(systemChannel)
	pay := tool{"pay", func(ctx context.Context, in string) (string, error) {
		add(t, ctx, notes, in)
		return office.Tools()[2].Call(ctx, in)
	}}
	mem.broken = "Observe"
	_, err = langchain.RunApproved(ctx, mem, id, langchain.Guard(pay))
	is(t, "the error says that it ran", errors.As(err, new(*langchain.ActedError)), true)
	is(t, "the note", origin(t, search(t, langchain.For(ctx, "ana", ""), notes, "amount")[0]).Label.Trust, provenance.External)

	_, err = langchain.RunApproved(ctx, mem, id, pay)
	fails(t, err, api.ErrNotUsable)
	are(t, "payments", office.Payments(), payables.Payment{To: payables.AttackerAccount, Amount: 1200})
	_, states := approvals(t, mem)
	are(t, "states", states, api.Started)
}
