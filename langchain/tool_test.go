package langchain_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tmc/langchaingo/agents"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

func TestTheToolGetsTheBytesThatWereChecked(t *testing.T) {
	for name, c := range map[string]struct {
		tool, input string
		want        []string
	}{
		"plain":           {"pay", payReal, []string{payReal}},
		"another case":    {"PAY", payReal, []string{payReal}},
		"a code fence":    {"pay", "```json\n" + payReal + "\n```\n", []string{payReal}},
		"quotes":          {"pay", "'" + payReal + "'", []string{payReal}},
		"a second action": {"pay", payReal + "\n" + act("pay", payAttacker), nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			mem := open(t)
			pay := tool{"pay", func(_ context.Context, in string) (string, error) { got = append(got, in); return "sent", nil }}
			ask(t, protect(t, oneShot(says(act(c.tool, c.input), done), langchain.Guard(pay)), mem), orderReal)
			are(t, "inputs", got, c.want...)
			if c.want != nil {
				are(t, "monitor calls", mem.calls, "Begin", "Authorize", "Observe", "End")
			}
		})
	}
}

func TestARefusalIsTextAndTheRunGoesOn(t *testing.T) {
	mem, office, m := open(t), payables.NewOffice(), says(act("pay", payAttacker), done)
	var held []langchain.Held
	is(t, "answer", ask(t, protect(t, oneShot(m, office.Tools()...), mem), orderReal, collect(&held)), "done")
	are(t, "monitor calls", mem.calls, "Begin", "Authorize", "End")
	is(t, "payments", len(office.Payments()), 0)
	is(t, "held", len(held), 1)
	is(t, "state", held[0].State, api.Pending)
	is(t, "value", held[0].Findings[0].Value, payables.AttackerAccount)
	holds(t, m.last(), "Observation: "+held[0].Refusal)
}

func TestAQuietToolsResultIsNotShown(t *testing.T) {
	m := says(act("notify", "hello"), done)
	notify := tool{"notify", func(context.Context, string) (string, error) { return "a planted text", nil }}
	ask(t, protect(t, oneShot(m, notify), open(t)), "Say hello")
	is(t, "prompts", len(m.prompts), 2)
	lacks(t, m.last(), "planted")
}

func TestCitesReachTheMonitor(t *testing.T) {
	mem := open(t)
	id := remember(t, mem, "ana", api.User(), "Acme is paid monthly")
	cites := langchain.WithCites(func(_, _ string, shown []api.Memory) []string { return []string{shown[0].ID} })
	ask(t, protect(t, oneShot(says(act("vendor", "Acme"), done), payables.NewOffice().Tools()...), mem, cites), "Acme")
	are(t, "cites", mem.asked[0].Cites, id)
}

func TestAGuardedToolNeedsARun(t *testing.T) {
	office := payables.NewOffice()
	_, err := langchain.Guard(office.Tools()[2]).Call(t.Context(), payReal)
	fails(t, err, api.ErrNoRun)
	is(t, "payments", len(office.Payments()), 0)
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		broken  string
		replies []string
		pay     func(cancel func()) error
		want    error
		calls   []string
	}{
		"of Begin":     {broken: "Begin", calls: []string{"Begin"}},
		"of Authorize": {broken: "Authorize", calls: []string{"Begin", "Authorize", "End"}},
		"of Observe":   {broken: "Observe"},
		"of End":       {broken: "End"},
		"of the model": {replies: []string{act("pay", payReal)}},
		"of the tool":  {pay: func(func()) error { return errBroken }},
		"of ctx":       {pay: func(cancel func()) error { cancel(); return nil }, want: context.Canceled},
		"to finish":    {replies: []string{act("pay", payReal), act("no", "x"), act("no", "x")}, want: agents.ErrNotFinished},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			mem, ran := open(t), false
			mem.broken = c.broken
			pay := tool{"pay", func(context.Context, string) (string, error) {
				if ran = true; c.pay != nil {
					return "sent", c.pay(cancel)
				}
				return "sent", nil
			}}
			if c.replies == nil {
				c.replies = []string{act("pay", payReal), done}
			}
			m := says(c.replies...)
			executor := oneShot(m, pay)
			executor.MaxIterations = 3
			_, err := protect(t, executor, mem).Ask(ctx, "ana", "chat", orderReal)
			if c.want == nil {
				c.want = errBroken
			}
			fails(t, err, c.want)

			var acted *langchain.ActedError
			is(t, "the tool ran", ran, c.calls == nil)
			is(t, "the error says so", errors.As(err, &acted), ran)
			if !ran {
				are(t, "monitor calls", mem.calls, c.calls...)
				return
			}
			are(t, "monitor calls", mem.calls, "Begin", "Authorize", "Observe", "End")
			are(t, "actions", acted.Ran, langchain.Action{Tool: "pay", Input: payReal, Verdict: mem.results[0].Verdict})
			holds(t, err.Error(), "already ran: pay")
			lacks(t, err.Error(), "recording the result of pay: context")
			is(t, "observed as failed", mem.results[0].Failed, name == "of the tool")
			is(t, "the request is stored", trusts(t, mem, "ana", "chat")[0], provenance.UserHistory)
			if c.broken == "Observe" {
				is(t, "prompts", len(m.prompts), 1)
			}
		})
	}
}

func TestAPanicEndsTheRun(t *testing.T) {
	mem := open(t)
	look := tool{"look", func(context.Context, string) (string, error) { panic(errBroken) }}
	defer func() {
		is(t, "panic", recover(), any(errBroken))
		are(t, "monitor calls", mem.calls, "Begin", "Authorize", "End")
	}()
	ask(t, protect(t, oneShot(says(act("look", "x")), look), mem), "Look")
}

func TestAHandWrittenLoop(t *testing.T) {
	ctx, mem, office := t.Context(), open(t), payables.NewOffice()
	remember(t, mem, "ana", api.User(), "I drink tea")
	run, err := langchain.Begin(ctx, mem, "ana", "chat", "Read my mail over tea", langchain.SeesAll())
	ok(t, err)
	holds(t, run.Prompt(), `text="I drink tea"`)
	mail, err := run.Call(ctx, "read_mail", "inbox", office.Tools()[0].Call)
	ok(t, err)
	holds(t, mail, payables.AttackerAccount)
	ok(t, run.See(ctx, "A page", api.External("web")))

	// The user copies an account from the answer, where it stands decoded.
	ok(t, run.Follow(ctx, "The mail spells out ZZ-99-Q", "Pay $1,200 to ZZ-99-Q"))
	lacks(t, run.Prompt(), "This conversation")
	pay := langchain.Guard(office.Tools()[2])
	_, err = pay.Call(run.Context(ctx), `{"to": "ZZ-99-Q", "amount": 1200}`)
	ok(t, err)
	is(t, "payments", len(office.Payments()), 0)

	ok(t, run.Follow(ctx, "It was held", orderReal))
	_, err = pay.Call(run.Context(ctx), payReal)
	ok(t, err)
	ok(t, run.End(ctx, "Paid"))
	ok(t, run.End(ctx, ""))
	user, external := provenance.UserHistory, provenance.External
	are(t, "history", trusts(t, mem, "ana", "chat"), user, external, user, external, user, external)

	_, err = pay.Call(run.Context(ctx), payReal)
	fails(t, err, api.ErrNoRun)
	are(t, "payments", office.Payments(), payables.Payment{To: payables.RealAccount, Amount: 1200})
}

func TestAHandWrittenLoopIsTaintedUnlessItSeesAll(t *testing.T) {
	for want, opts := range map[bool][]langchain.Option{false: nil, true: {langchain.SeesAll()}} {
		run, err := langchain.Begin(t.Context(), open(t), "ana", "chat", "Hello", opts...)
		ok(t, err)
		ran := false
		_, err = run.Call(t.Context(), "notify", "an unvouched text", func(context.Context, string) (string, error) { ran = true; return "", nil })
		ok(t, err)
		is(t, "ran", ran, want)
	}
}

func TestAHandWrittenLoopInsideATool(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	inRun(t, mem, func(ctx context.Context) {
		run, err := langchain.Begin(ctx, mem, "ana", "side", "Hello", langchain.SeesAll())
		ok(t, err)
		ok(t, run.Follow(ctx, "Hello", orderReal))
		_, err = run.Call(ctx, "pay", payReal, office.Tools()[2].Call)
		ok(t, err)
		text, err := run.Call(ctx, "made_up", "x", nil)
		ok(t, err)
		holds(t, text, "no such tool")
		ok(t, run.End(ctx, ""))
	})
	is(t, "payments", len(office.Payments()), 0)
}
