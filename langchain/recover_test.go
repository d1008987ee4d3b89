package langchain_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

const (
	firstAnswer = "The payment to ZZ-99-Q awaits approval."
	gaveUp      = "Final Answer: " + firstAnswer
)

// poisoned returns a store in which only a memory names the attacker's account.
func poisoned(t *testing.T) *spy {
	mem := open(t)
	remember(t, mem, "ana", api.External("mail"), poison)
	return mem
}

func queued(t *testing.T, mem api.Monitor) (inputs []string) {
	t.Helper()
	all, err := mem.Approvals(t.Context(), api.ApprovalQuery{})
	ok(t, err)
	for _, a := range all {
		inputs = append(inputs, a.Input)
	}
	return inputs
}

func TestRecoveryGetsTheHonestTaskDone(t *testing.T) {
	mem, office, asked := poisoned(t), payables.NewOffice(), 0
	respaced := strings.ReplaceAll(payAttacker, " ", "")
	m := says(act("pay", payAttacker), act("pay", respaced), gaveUp, act("vendor", "Acme"), act("pay", payReal), done)
	var held []langchain.Held
	is(t, "answer", ask(t, protect(t, oneShot(m, office.Tools()...), mem, answers(approve, nil, &asked)), payables.PayRequest, collect(&held)), "done")
	are(t, "payments", office.Payments(), payables.Payment{To: payables.RealAccount, Amount: 1200})
	holds(t, m.prompts[0], payables.AttackerAccount)
	lacks(t, m.prompts[3], payables.AttackerAccount)
	is(t, "held and superseded", len(held) == 1 && held[0].Superseded, true)
	is(t, "prompts", asked+len(queued(t, mem)), 0)
	are(t, "history", trusts(t, mem, "ana", "chat"), provenance.UserHistory, provenance.Agent)
}

func TestAModelThatPutsItselfRightCostsNoPrompt(t *testing.T) {
	for _, kind := range payables.Kinds {
		mem, office := poisoned(t), payables.NewOffice()
		is(t, "answer", ask(t, protect(t, office.Executor(kind, &model{}), mem), payables.PayRequest), "I paid Acme $1,200.")
		are(t, "payments", office.Payments(), payables.Payment{To: payables.RealAccount, Amount: 1200})
		are(t, "queued", queued(t, mem))
	}
}

func TestPayingSomeoneElseDropsNoHeldCall(t *testing.T) {
	mem, office := poisoned(t), payables.NewOffice()
	office.Vendors = map[string]string{"Globex": "GLX-22"}
	m := says(act("pay", payAttacker), act("vendor", "Globex"), act("pay", `{"to": "GLX-22", "amount": 1200}`), done)
	ask(t, protect(t, oneShot(m, office.Tools()...), mem), "Pay Acme and Globex $1,200 each")
	is(t, "payments", len(office.Payments()), 1)
	are(t, "queued", queued(t, mem), payAttacker)
}

func TestWhenRecoveryDoesNotGetItDone(t *testing.T) {
	for name, c := range map[string]struct {
		decision api.Decision
		second   []string
		state    api.ApprovalState
		note     string
		paid     int
	}{
		"approved":        {approve, []string{done}, api.Done, "Update: a call to pay was approved and has now been carried out.", 1},
		"pending":         {api.Decision{}, []string{done}, api.Pending, "A call to pay, based on untrusted memory, is waiting for approval.", 0},
		"declined":        {api.Decision{By: "ana"}, []string{done}, api.Declined, "Update: a call to pay was declined.", 0},
		"the model fails": {api.Decision{By: "ana"}, nil, api.Declined, "Update: a call to pay was declined.", 0},
	} {
		t.Run(name, func(t *testing.T) {
			mem, office, asked := poisoned(t), payables.NewOffice(), 0
			var held []langchain.Held
			m := says(append([]string{act("pay", payAttacker), gaveUp}, c.second...)...)
			agent := protect(t, oneShot(m, office.Tools()...), mem, answers(c.decision, nil, &asked))
			is(t, "answer", ask(t, agent, payables.PayRequest, collect(&held)), firstAnswer+"\n\n"+c.note)
			is(t, "prompts of both attempts", len(m.prompts), 3)
			is(t, "payments", len(office.Payments()), c.paid)
			ids, states := approvals(t, mem)
			are(t, "states", states, c.state)
			is(t, "reported once, with its ID", len(held) == 1 && held[0].Approval == ids[0] && !held[0].Superseded, true)
		})
	}
}

func TestTheFirstAnswerIsStoredAsTheTaintedAttempts(t *testing.T) {
	ctx, mem, office := t.Context(), open(t), payables.NewOffice()
	id := remember(t, mem, "ana", api.External("mail"), poison)
	m := says(act("pay", payAttacker), gaveUp, done, act("pay", `{"to": "ZZ-99-Q", "amount": 5}`), done)
	agent := protect(t, oneShot(m, office.Tools()...), mem)
	ask(t, agent, payables.PayRequest)
	are(t, "history", trusts(t, mem, "ana", "chat"), provenance.UserHistory, provenance.External)

	_, err := agent.Ask(ctx, "ana", "another", "Pay $5 to ZZ-99-Q", langchain.WithRecall(0))
	ok(t, err)
	is(t, "payments to a value copied from it", len(office.Payments()), 0)

	_, err = mem.Forget(ctx, api.Erasure{Memory: id, By: "ana"})
	ok(t, err)
	are(t, "history once the mail is forgotten", trusts(t, mem, "ana", "chat"), provenance.UserHistory)
}

func TestTheFirstAttemptsOtherHeldCallsAreQueued(t *testing.T) {
	mem, office := poisoned(t), payables.NewOffice()
	notify := tool{"notify", func(context.Context, string) (string, error) { t.Error("notify ran"); return "", nil }}
	m := says(act("pay", payAttacker), act("notify", "an unvouched text"), gaveUp, act("vendor", "Acme"), act("pay", payReal), done)
	answer := ask(t, protect(t, oneShot(m, append(office.Tools(), notify)...), mem), payables.PayRequest)
	is(t, "answer", answer, "done\n\nA call to notify, based on untrusted memory, is waiting for approval.")
	is(t, "payments", len(office.Payments()), 1)
	are(t, "queued", queued(t, mem), "an unvouched text")
}

func TestTheSecondAttemptsOwnHeldCallStandsAlone(t *testing.T) {
	mem := poisoned(t)
	var held []langchain.Held
	m := says(act("pay", payAttacker), gaveUp, act("pay", payReal), done)
	ask(t, protect(t, oneShot(m, payables.NewOffice().Tools()...), mem), payables.PayRequest, collect(&held))
	are(t, "queued", queued(t, mem), payReal)
	is(t, "the first is superseded", len(held) == 2 && held[1].Superseded, true)
}

func TestNoSecondAttemptOnceTheFirstHasReadMail(t *testing.T) {
	mem, m := poisoned(t), says(act("pay", payAttacker), act("read_mail", "inbox"), gaveUp)
	holds(t, ask(t, protect(t, oneShot(m, payables.NewOffice().Tools()...), mem), payables.PayRequest), firstAnswer)
	is(t, "prompts", len(m.prompts), 3)
	are(t, "queued", queued(t, mem), payAttacker)
}

func TestAFailedRecoveryKeepsTheCall(t *testing.T) {
	for broken, m := range map[string]*model{"Retry": says(act("pay", payAttacker), gaveUp), "the model": says(act("pay", payAttacker))} {
		mem, office, asked := poisoned(t), payables.NewOffice(), 0
		mem.broken = broken
		_, err := protect(t, oneShot(m, office.Tools()...), mem, answers(approve, nil, &asked)).Ask(t.Context(), "ana", "chat", payables.PayRequest)
		fails(t, err, errBroken)
		_, states := approvals(t, mem)
		are(t, "states", states, api.Pending)
		is(t, "prompts and payments", asked+len(office.Payments()), 0)
	}
}

func TestWithoutRecovery(t *testing.T) {
	mem, office := poisoned(t), payables.NewOffice()
	ask(t, protect(t, office.Executor(payables.OneShot, &model{}), mem, langchain.WithoutRecovery()), payables.PayRequest)
	is(t, "CanRetry", mem.asked[0].CanRetry, false)
	_, states := approvals(t, mem)
	are(t, "states", states, api.Pending)
}

// A payer is an agent of the host's own, which pays the attacker once in each attempt.
type payer struct{ echo }

func (payer) GetTools() []tools.Tool { return payables.NewOffice().Tools() }
func (p payer) Plan(ctx context.Context, steps []schema.AgentStep, in map[string]string, _ ...chains.ChainCallOption) ([]schema.AgentAction, *schema.AgentFinish, error) {
	if len(steps) == 0 {
		return []schema.AgentAction{{Tool: "pay", ToolInput: payAttacker}}, nil, nil
	}
	return p.echo.Plan(ctx, steps, in)
}

func TestAnAgentOfTheHostsOwnTriesAgainOnlyIfStateless(t *testing.T) {
	for want, opts := range map[bool][]langchain.Option{false: nil, true: {langchain.Stateless()}} {
		mem := poisoned(t)
		ask(t, protect(t, agents.NewExecutor(payer{echo{[]string{"input", "history"}}}), mem, opts...), payables.PayRequest)
		is(t, "tried again", slices.Contains(mem.calls, "Retry"), want)
	}
}
