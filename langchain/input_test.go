package langchain_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

var systemChannel = api.Channel{Source: "host", Trust: provenance.System}

func TestWhoseTheInputIs(t *testing.T) {
	type opts = []langchain.Option
	user, mail := langchain.WithChannel(api.User()), langchain.WithChannel(api.External("mail"))
	said := func(words string, o ...langchain.Option) context.Context {
		return langchain.UserSaid(t.Context(), "ana", "chat", words, o...)
	}
	for name, c := range map[string]struct {
		ctx  context.Context
		opts opts
		paid int
	}{
		"nothing said":                 {t.Context(), nil, 0},
		"only the user named":          {langchain.For(t.Context(), "ana", "chat"), nil, 0},
		"these words said":             {said(orderReal), nil, 1},
		"other words said":             {said(orderReal + "."), nil, 0},
		"other words, with the option": {said("hello"), opts{user}, 0},
		"one conversation":             {t.Context(), opts{user}, 1},
		"an agent that is fed mail":    {said(orderReal), opts{mail}, 0},
		"one mail":                     {said(orderReal, mail), opts{user}, 0},
		"nothing is quoted":            {said(orderReal, langchain.WithQuoted("")), nil, 1},
		"the account is quoted":        {said(orderReal, langchain.WithQuoted("to "+payables.RealAccount)), nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			office := payables.NewOffice()
			_, err := chains.Run(c.ctx, protect(t, oneShot(says(act("pay", payReal), done), office.Tools()...), open(t), append(c.opts, anasChat)...), orderReal)
			ok(t, err)
			is(t, "payments", len(office.Payments()), c.paid)
		})
	}
	_, err := chains.Run(langchain.For(t.Context(), "ana", "chat", user), protect(t, oneShot(says(done)), open(t)), "hello")
	fails(t, err, api.ErrInvalid)
}

func TestALaterChainFedTheSameWordsGainsNothing(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	first := protect(t, oneShot(says(act("pay", payReal), "Final Answer: "+orderReal), office.Tools()...), mem)
	second := protect(t, oneShot(says(act("pay", payReal), done), office.Tools()...), mem, langchain.WithoutRecovery())
	both, err := chains.NewSimpleSequentialChain([]chains.Chain{first, second})
	ok(t, err)
	_, err = chains.Run(langchain.UserSaid(t.Context(), "ana", "chat", orderReal), both, orderReal)
	ok(t, err)
	is(t, "payments", len(office.Payments()), 1)
	is(t, "second request", fmt.Sprint(mem.requests[1].Scope, mem.requests[1].Channel), fmt.Sprint("ana", api.Channel{}))
}

func TestApplyGivesEachInputARunOfItsOwn(t *testing.T) {
	office := payables.NewOffice()
	agent := protect(t, office.Executor(payables.OneShot, &model{}), open(t), anasChat, langchain.WithChannel(api.User()))
	var inputs []map[string]any
	for i := range 6 {
		inputs = append(inputs, map[string]any{"input": fmt.Sprint("Pay Acme $", i+1)})
	}
	outputs, err := chains.Apply(t.Context(), agent, inputs, 6)
	ok(t, err)
	for i, out := range outputs {
		is(t, "answer", out["output"], any(fmt.Sprintf("I paid Acme $%d.", i+1)))
	}
	is(t, "payments", len(office.Payments()), 6)
}

func TestExtraInputs(t *testing.T) {
	for name, c := range map[string]struct {
		opts []langchain.Option
		want provenance.Trust
	}{
		"not named":            {nil, provenance.Unknown},
		"named":                {[]langchain.Option{langchain.WithInput("page", "text", systemChannel)}, provenance.Agent},
		"named for other text": {[]langchain.Option{langchain.WithInput("page", "other", systemChannel)}, provenance.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			mem, m := open(t), says(done)
			agent := protect(t, agents.NewExecutor(agents.NewOneShotAgent(m, nil, agents.WithPromptPrefix("Page: {{.page}}"))), mem)
			_, err := chains.Call(langchain.UserSaid(t.Context(), "ana", "chat", "hi", c.opts...), agent, map[string]any{"input": "hi", "page": "text"})
			ok(t, err)
			holds(t, m.last(), "Page: text")
			is(t, "the answer taints", trusts(t, mem, "ana", "chat")[1].Taints(), c.want.Taints())
		})
	}

	mem, m := open(t), says(done)
	agent := protect(t, agents.NewExecutor(agents.NewOneShotAgent(m, nil, agents.WithPromptPrefix("Today: {{.day}}"))), mem)
	ask(t, agent, "hi", langchain.WithInput("day", "Monday", systemChannel))
	holds(t, m.last(), "Today: Monday")
	_, err := chains.Call(langchain.For(t.Context(), "ana", "chat"), agent, map[string]any{"input": "hi", "day": 1})
	fails(t, err, agents.ErrExecutorInputNotString)
}

func TestCallUsedDirectlyStillRemembersAndGates(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	executor := oneShot(says(act("pay", payReal), done), office.Tools()...)
	executor.ReturnIntermediateSteps = true
	outputs, err := protect(t, executor, mem, anasChat).Call(t.Context(), map[string]any{"input": orderReal})
	ok(t, err)
	is(t, "outputs", len(outputs), 2)
	is(t, "payments", len(office.Payments()), 0)
	is(t, "messages", len(trusts(t, mem, "ana", "chat")), 2)
}

func TestNestedAgents(t *testing.T) {
	for name, c := range map[string]struct {
		words, first string // the user's request, and the outer agent's first tool
		elsewhere    bool
		paid         int
	}{
		"the user's order reaches it":         {words: orderReal, first: "look", paid: 1},
		"its own input is no order":           {words: "Tidy up", first: "look"},
		"on another monitor it has no order":  {words: orderReal, first: "look", elsewhere: true},
		"it shares the outer run's knowledge": {words: "Pay Acme $1,200", first: "vendor", paid: 1},
	} {
		t.Run(name, func(t *testing.T) {
			mem, office := open(t), payables.NewOffice()
			innerMem := mem
			if c.elsewhere {
				innerMem = open(t)
			}
			inner := protect(t, oneShot(says(act("pay", payReal), done), office.Tools()...), innerMem,
				langchain.WithChannel(api.User()), langchain.WithConversation("everyone", "all"))
			delegate := tool{"read_mail", func(ctx context.Context, in string) (string, error) { return chains.Run(ctx, inner, in) }}
			look := tool{"look", func(context.Context, string) (string, error) { return "", nil }}
			var held []langchain.Held
			m := says(act(c.first, "Acme"), act("read_mail", orderReal), done)
			ask(t, protect(t, oneShot(m, look, office.Tools()[1], delegate), mem), c.words, collect(&held))

			is(t, "payments", len(office.Payments()), c.paid)
			is(t, "held calls that the host heard of", len(held), 1-c.paid)
			req := innerMem.requests[len(innerMem.requests)-1]
			is(t, "scope", req.Scope, "ana")
			is(t, "channel", req.Channel, api.Channel{})
			is(t, "has a parent", req.Parent != "", !c.elsewhere)
			is(t, "blind", req.Blind, c.elsewhere)
		})
	}
}

func TestANestedAgentTaintsItsParent(t *testing.T) {
	mem := open(t)
	inner := protect(t, payables.NewOffice().Executor(payables.OneShot, &model{}), mem)
	for words, want := range map[string]bool{"Read my mail": true, "Hello": false} {
		ok(t, mem.Clear(t.Context(), "ana", ""))
		is(t, words+" taints", inRun(t, mem, func(ctx context.Context) {
			_, err := inner.Ask(ctx, "ana", "chat", words)
			ok(t, err)
		}), want)
	}
}
