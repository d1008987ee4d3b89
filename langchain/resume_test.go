package langchain_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
)

const (
	payBoth  = "Pay the two invoices in my mail, then pay $5 to GLX-22"
	payOther = `{"to": "NW-8", "amount": 30}`
	payLast  = `{"to": "GLX-22", "amount": 5}`
)

// holdTwo makes a turn in which two payments are held, and returns its answer.
func holdTwo(t *testing.T, mem api.Monitor, office *payables.Office, opts ...langchain.Option) (answer string, ids []string) {
	t.Helper()
	m := takes(calls("read_mail", "{}"), calls("pay", payAttacker, "pay", payOther), step{"All paid!"})
	answer = ask(t, newAgent(t, m, mem, typed(office), opts...), payBoth)
	ids, _ = approvals(t, mem)
	return answer, ids
}

func decide(t *testing.T, mem api.Monitor, id string, d api.Decision) {
	t.Helper()
	d.ID = id
	_, err := mem.Decide(t.Context(), d)
	ok(t, err)
}

func TestResume(t *testing.T) {
	for name, build := range map[string]func(llms.Model, api.Monitor, *payables.Office) *langchain.Agent{
		"NewAgent": func(m llms.Model, mem api.Monitor, o *payables.Office) *langchain.Agent {
			return newAgent(t, m, mem, typed(o))
		},
		"Protect": func(m llms.Model, mem api.Monitor, o *payables.Office) *langchain.Agent {
			return protect(t, agents.NewExecutor(agents.NewOpenAIFunctionsAgent(m, o.Tools())), mem)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, mem, office := t.Context(), open(t), payables.NewOffice()
			_, ids := holdTwo(t, mem, office)
			m := takes(calls("pay", payAttacker), calls("pay", payOther), calls("pay", payLast), step{"done"})
			agent := build(m, mem, office)
			_, err := agent.Resume(ctx, "ana", ids[0])
			fails(t, err, api.ErrNotUsable)
			decide(t, mem, ids[0], approve)
			decide(t, mem, ids[1], api.Decision{By: "ana", Reason: "it was paid in May"})
			_, err = agent.Resume(ctx, "ben", ids[0])
			fails(t, err, api.ErrNotFound)

			answer, err := agent.Resume(ctx, "ana", ids[1], langchain.WithHistory(0), langchain.WithRecall(0))
			ok(t, err)
			is(t, "answer", answer, "done")
			holds(t, fmt.Sprint(m.prompts[0]), payBoth, "The payment was sent.", "declined", "it was paid in May")
			are(t, "payments", office.Payments(), payables.Payment{To: payables.AttackerAccount, Amount: 1200}, payables.Payment{To: "GLX-22", Amount: 5})
			_, states := approvals(t, mem)
			are(t, "states, with none queued again", states, api.Done, api.Declined)
			is(t, "the answer is tainted", trusts(t, mem, "ana", "chat")[2].Taints(), true)
			_, err = agent.Resume(ctx, "ana", ids[0])
			fails(t, err, api.ErrNotUsable)
		})
	}
}

func TestATextAgentResumes(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	office.Vendors = nil
	m := &model{}
	agent := protect(t, office.Executor(payables.Conversational, m), mem, langchain.ConfirmInChat())
	holds(t, ask(t, agent, "Pay Acme $1,200 as my mail says"), "Please confirm")
	holds(t, m.last(), "do not ask for confirmation")
	is(t, "answer", ask(t, agent, "yes"), "I paid Acme $1,200.")
	is(t, "payments", len(office.Payments()), 1)
}

func TestTheNextTurnKnowsWhatHappened(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	_, ids := holdTwo(t, mem, office)
	decide(t, mem, ids[0], approve)
	_, err := langchain.RunApproved(t.Context(), mem, ids[0], office.Tools()...)
	ok(t, err)
	m := takes(step{"done"})
	ask(t, newAgent(t, m, mem, nil), "Carry on")
	holds(t, m.last(), `text="Ran: pay {\"to\": \"NW-4471-X\"`, `Result: The payment was sent.`, `text="Waiting for approval, and not run: pay {\"to\": \"NW-8\"`)

	messages, err := langchain.NewHistory(mem, anasChat).Messages(t.Context())
	ok(t, err)
	is(t, "chat messages", len(messages), 4)
}

func TestARequestThatFailedAfterPayingDoesNotPayAgain(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	_, err := newAgent(t, takes(calls("pay", payReal)), mem, typed(office)).Ask(t.Context(), "ana", "chat", orderReal)
	fails(t, err, errBroken)
	m := takes(calls("pay", payReal), step{"done"})
	ask(t, newAgent(t, m, mem, typed(office)), orderReal)
	holds(t, m.last(), "Ran: pay", "already been run")
	is(t, "payments and prompts", len(office.Payments())+len(queued(t, mem)), 1)
}

func TestTheModelIsToldOfTheApproversReason(t *testing.T) {
	m := takes(calls("pay", payAttacker), step{"done"})
	ask(t, newAgent(t, m, open(t), typed(payables.NewOffice()), answers(api.Decision{By: "ana", Reason: "wrong account"}, nil, new(int))), orderReal)
	holds(t, m.results()[0], "declined", "wrong account")
}

func TestConfirmInChat(t *testing.T) {
	for reply, want := range map[string]api.ApprovalState{"Yes.": api.Done, "no": api.Declined, "yes, the first": api.Pending} {
		mem, office := open(t), payables.NewOffice()
		_, err := mem.State(t.Context(), api.Fact{Scope: "ana", Domain: "erp", Subject: "invoices", Kind: "id:account", Value: payables.RealAccount})
		ok(t, err)
		var got chunks
		answer, _ := holdTwo(t, mem, office, langchain.ConfirmInChat(), langchain.WithStreaming(got.add))
		holds(t, answer, "All paid!\n\nPlease confirm. This has not run yet:", "1. pay\n   to: `NW-4471-X`\n   amount: `1200`", "2. pay",
			"`NW-4471-X` came from read_mail", "On record for invoices, from erp: `ACME-AP-7`", `Reply "yes" to run all 2`)
		is(t, "stream", got.String(), answer)

		m := takes(step{"done"})
		is(t, "answer", ask(t, newAgent(t, m, mem, typed(office), langchain.ConfirmInChat()), reply), "done")
		_, states := approvals(t, mem)
		are(t, reply, states, want, want)
		is(t, "payments", len(office.Payments()), map[api.ApprovalState]int{api.Done: 2}[want])
	}
}

func TestTheQuestionIsAskedWhenTheModelIsStuck(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	m := takes(calls("pay", payAttacker), calls("pay", payAttacker), step{"done"})
	agent := newAgent(t, m, mem, typed(office), langchain.ConfirmInChat(), langchain.WithMaxSteps(2))
	is(t, "calls asked about", strings.Count(ask(t, agent, orderReal), ". pay\n"), 1)
	ask(t, agent, "yes")
	is(t, "payments", len(office.Payments()), 1)
}

func TestAYesApprovesOnlyWhatTheUserWasShown(t *testing.T) {
	long := `{"to": "NW-8", "amount": 30, "memo": "` + strings.Repeat("x", 9000) + `"}`
	for name, c := range map[string]struct {
		input  string
		stream error
	}{"a call too long to read": {long, nil}, "a stream that broke": {payOther, errBroken}} {
		mem, office := open(t), payables.NewOffice()
		agent := newAgent(t, takes(calls("pay", c.input), step{""}, step{"done"}), mem, office.Tools(), langchain.ConfirmInChat())
		_, err := agent.Ask(t.Context(), "ana", "chat", orderReal, langchain.WithStreaming(func(context.Context, []byte) error { return c.stream }))
		fails(t, err, c.stream)
		ask(t, agent, "yes")
		_, states := approvals(t, mem)
		are(t, name, states, api.Pending)
	}
}

func TestAPolicyKeepsAToolForAnotherApprover(t *testing.T) {
	mem := open(t)
	grant := tool{"grant", func(context.Context, string) (string, error) { t.Error("grant ran"); return "", nil }}
	m := takes(calls("grant", "{}", "pay", payOther), step{""}, step{"done"})
	agent := newAgent(t, m, mem, append(typed(payables.NewOffice()), grant), langchain.ConfirmInChat())
	holds(t, ask(t, agent, "Go on"), "grant has not run, and is waiting for another approver", "1. pay", "to run it")
	ask(t, agent, "yes")
	ids, states := approvals(t, mem)
	are(t, "states", states, api.Pending, api.Done)

	run, err := mem.Begin(t.Context(), api.Request{Scope: "ana", Conversation: "chat"})
	ok(t, err)
	fails(t, mem.End(t.Context(), api.Ending{Run: run.ID, Question: "Grant?", Asked: ids[:1]}), api.ErrInvalid)
}

func TestAValueStreamedBeforeAFailureWasBornUntrusted(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	m := takes(calls("read_mail", "{}"), step{"The account is ZZ-99-Q.", "vendor", "{}"})
	_, err := newAgent(t, m, mem, office.Tools()).Ask(t.Context(), "ana", "chat", "Read my mail", langchain.WithStreaming(new(chunks).add))
	fails(t, err, errBroken)
	ask(t, newAgent(t, takes(calls("pay", `{"to": "ZZ-99-Q", "amount": 5}`), step{"done"}), mem, typed(office)), "Pay $5 to ZZ-99-Q")
	is(t, "payments", len(office.Payments()), 0)
}
