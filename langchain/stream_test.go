package langchain_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"

	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
)

type chunks []string

func (c *chunks) add(_ context.Context, chunk []byte) error {
	*c = append(*c, string(chunk))
	return nil
}
func (c chunks) String() string { return strings.Join(c, "") }

func TestTheStreamIsTheAnswer(t *testing.T) {
	misled := []step{{"Paying the new account. ", "pay", payAttacker}, {"That needs approval.\n"}}
	for name, c := range map[string]struct {
		second []step
		want   string
	}{
		"the second attempt is kept": {[]step{{" Let me look.", "vendor", `{"input": "Acme"}`}, calls("pay", payReal), {"I paid Acme."}}, "Let me look.\n\nI paid Acme."},
		"the first is kept": {[]step{{"I know no account."}},
			"Paying the new account.\n\nThat needs approval.\n\nUpdate: a call to pay was approved and has now been carried out."},
	} {
		t.Run(name, func(t *testing.T) {
			var got, stock chunks
			approver := answers(approve, nil, new(int))
			agent := newAgent(t, takes(append(misled, c.second...)...), poisoned(t), typed(payables.NewOffice()), approver)
			is(t, "answer", ask(t, agent, payables.PayRequest, langchain.WithStreaming(got.add)), c.want)
			is(t, "stream", got.String(), c.want)

			m := takes(append(misled, c.second...)...)
			for i, s := range m.steps {
				if len(s) > 1 && s[1] == "vendor" {
					m.steps[i] = step{s[0], "vendor", `{"__arg1": "Acme"}`}
				}
			}
			agent = protect(t, agents.NewExecutor(agents.NewOpenAIFunctionsAgent(m, payables.NewOffice().Tools())), poisoned(t), approver)
			_, err := chains.Run(langchain.UserSaid(t.Context(), "ana", "chat", payables.PayRequest), agent, payables.PayRequest, chains.WithStreamingFunc(stock.add))
			ok(t, err)
			is(t, "an executor's stream", stock.String(), c.want)
		})
	}
}

func TestTextIsStreamedAsItComes(t *testing.T) {
	long := strings.Repeat("word ", 200)
	for text, mem := range map[string]*spy{"One moment.": open(t), long: poisoned(t)} {
		var got chunks
		m := takes(step{text, "pay", payAttacker}, step{"Held."})
		ask(t, newAgent(t, m, mem, typed(payables.NewOffice())), payables.PayRequest, langchain.WithStreaming(func(ctx context.Context, chunk []byte) error {
			if len(got) == 0 {
				is(t, "calls judged before the first chunk", len(mem.asked), 0)
			}
			return got.add(ctx, chunk)
		}))
		is(t, "stream", got.String(), strings.TrimSpace(text)+"\n\nHeld.")
		are(t, "queued, as streamed text cannot be taken back", queued(t, mem), payAttacker)
	}
}

func TestATextAgentsAnswerComesInOnePiece(t *testing.T) {
	var got chunks
	ask(t, protect(t, oneShot(says("Thought: hm\n"+done)), open(t)), "Hello", langchain.WithStreaming(got.add))
	are(t, "chunks", got, "done")
}
