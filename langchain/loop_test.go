package langchain_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
)

// A step is a reply: its text, and then pairs of a tool and its arguments.
type step []string

func calls(pairs ...string) step { return append(step{""}, pairs...) }

// A caller gives its steps in turn, streams their words, and notes its prompts.
type caller struct {
	llms.Model
	steps   []step
	prompts [][]llms.MessageContent
}

func takes(steps ...step) *caller { return &caller{steps: steps} }

func (c *caller) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	if c.prompts = append(c.prompts, messages); len(c.prompts) > len(c.steps) {
		return nil, errBroken
	}
	s := c.steps[len(c.prompts)-1]
	var given llms.CallOptions
	for _, option := range options {
		option(&given)
	}
	for word := range strings.SplitAfterSeq(s[0], " ") {
		if given.StreamingFunc != nil {
			if err := given.StreamingFunc(ctx, []byte(word)); err != nil {
				return nil, err
			}
		}
	}
	choice := &llms.ContentChoice{Content: s[0]}
	for i := 1; i < len(s); i += 2 {
		choice.ToolCalls = append(choice.ToolCalls, llms.ToolCall{FunctionCall: &llms.FunctionCall{Name: s[i], Arguments: s[i+1]}})
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

// results returns what the last prompt told the model of its calls.
func (c *caller) results() (all []string) {
	for _, m := range c.prompts[len(c.prompts)-1] {
		if r, ok := m.Parts[0].(llms.ToolCallResponse); ok {
			all = append(all, r.Content)
		}
	}
	return all
}

func (c *caller) last() string { return fmt.Sprint(c.prompts[len(c.prompts)-1]) }

// typed returns the office's tools, with pay as a Go function.
func typed(office *payables.Office) []tools.Tool {
	all := office.Tools()
	plain := all[2]
	all[2] = langchain.Func("pay", "Sends money.", func(ctx context.Context, p payables.Payment) (string, error) {
		return plain.Call(ctx, fmt.Sprintf(`{"to": %q, "amount": %v}`, p.To, p.Amount))
	})
	return all
}

func newAgent(t testing.TB, m llms.Model, mem api.Monitor, all []tools.Tool, opts ...langchain.Option) *langchain.Agent {
	t.Helper()
	agent, err := langchain.NewAgent(m, mem, all, opts...)
	ok(t, err)
	return agent
}

func TestALookUpAndThenAPayment(t *testing.T) {
	office := payables.NewOffice()
	m := takes(calls("vendor", `{"input": "Acme"}`), calls("pay", payAttacker, "pay", payReal), step{"Paid."})
	is(t, "answer", ask(t, newAgent(t, m, open(t), typed(office)), payables.PayRequest), "Paid.")
	are(t, "payments", office.Payments(), payables.Payment{To: payables.RealAccount, Amount: 1200})
	holds(t, m.results()[0], payables.RealAccount)
	holds(t, m.results()[1], "Not run")
	holds(t, m.results()[2], "sent")
}

func TestTheCallsOfAStepRunSideBySide(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	look := tool{"look", func(_ context.Context, in string) (string, error) { both.Done(); both.Wait(); return "saw " + in, nil }}
	m := takes(calls("look", `{"input": "a"}`, "look", `{"input": "b"}`), step{"done"})
	ask(t, newAgent(t, m, open(t), []tools.Tool{look}), "Look")
	are(t, "results", m.results(), "saw a", "saw b")
}

func TestOneResultOfAStepDoesNotSpoilAnother(t *testing.T) {
	for inside, paid := range map[bool]int{false: 1, true: 0} {
		mem, office := poisoned(t), payables.NewOffice()
		all := typed(office)
		if inside { // the mail reaches the run while the look-up may still be running
			all[0] = tool{"read_mail", func(ctx context.Context, _ string) (string, error) {
				_, err := langchain.NewVectorStore(mem).SimilaritySearch(ctx, "Acme", 1)
				return "", err
			}}
		}
		m := takes(calls("read_mail", "{}", "vendor", `{"input": "Acme"}`), calls("pay", payReal), step{"done"})
		ask(t, newAgent(t, m, mem, all, langchain.WithRecall(0)), payables.PayRequest)
		is(t, "payments", len(office.Payments()), paid)
	}
}

func TestAPanicAmongParallelCallsReachesTheCaller(t *testing.T) {
	look := tool{"look", func(context.Context, string) (string, error) { panic(errBroken) }}
	defer func() { is(t, "panic", recover(), any(errBroken)) }()
	ask(t, newAgent(t, takes(calls("look", "{}", "look", "{}")), open(t), []tools.Tool{look}), "Look")
}

func TestTheModelReadsItsMistakes(t *testing.T) {
	mem, office := open(t), payables.NewOffice()
	look := tool{"look", func(context.Context, string) (string, error) { return "", errBroken }}
	m := takes(calls("wire", "{}", "pay", `{"to": "ACME-AP-7", "amount": "1200"}`, "pay", `{"to": `, "look", ""), calls("pay", payReal), step{"done"})
	ask(t, newAgent(t, m, mem, append(typed(office), look)), orderReal)
	for i, want := range []string{"no such tool", "amount", "not a JSON object", "Error: " + errBroken.Error(), "sent"} {
		holds(t, m.results()[i], want)
	}
	is(t, "payments, as no broken call used the order", len(office.Payments()), 1)
	is(t, "the error is labelled", trusts(t, mem, "ana", "chat")[1].Taints(), true)
}

func TestAMonitorsErrorIsNotATools(t *testing.T) {
	for _, broken := range []string{"Authorize", "Observe"} {
		mem, m := open(t), takes(calls("pay", payReal), step{"done"})
		mem.broken = broken
		_, err := newAgent(t, m, mem, typed(payables.NewOffice())).Ask(t.Context(), "ana", "chat", orderReal)
		fails(t, err, errBroken)
		is(t, "prompts", len(m.prompts), 1)
		is(t, "acted", errors.As(err, new(*langchain.ActedError)), broken == "Observe")
	}
}

func TestTheStepLimit(t *testing.T) {
	m := takes(calls("vendor", "{}"), calls("vendor", "{}"), step{"done"})
	_, err := newAgent(t, m, open(t), payables.NewOffice().Tools(), langchain.WithMaxSteps(2)).Ask(t.Context(), "ana", "chat", "Look")
	fails(t, err, agents.ErrNotFinished)
	is(t, "prompts", len(m.prompts), 2)
}

func TestNewAgentRefusesWhatAModelCouldNotCall(t *testing.T) {
	for want, all := range map[string][]tools.Tool{
		"must take a struct": {langchain.Func("pay", "", func(context.Context, string) (string, error) { return "", nil })},
		"would know both":    {tool{name: "web search"}, tool{name: "web.search"}},
		"is nil":             {nil},
	} {
		_, err := langchain.NewAgent(takes(), open(t), all)
		fails(t, err, api.ErrInvalid)
		holds(t, err.Error(), want)
	}
}

func TestAStockAgentIsToldAFunctionsSchema(t *testing.T) {
	m, office := says(act("pay", payReal), done), payables.NewOffice()
	agent := protect(t, agents.NewExecutor(agents.NewOneShotAgent(m, []tools.Tool{langchain.Guard(typed(office)[2])})), open(t))
	ask(t, agent, orderReal)
	holds(t, m.last(), `"amount":{"type":"number"}`)
	is(t, "payments", len(office.Payments()), 1)
}

func TestNoPromptHasTwoUserMessagesInARow(t *testing.T) {
	ours, stock := takes(step{"done"}), takes(step{"done"})
	ask(t, newAgent(t, ours, poisoned(t), nil), payables.PayRequest, langchain.WithInput("page", "text", systemChannel))
	ask(t, protect(t, agents.NewExecutor(agents.NewOpenAIFunctionsAgent(stock, nil)), poisoned(t)), payables.PayRequest)
	holds(t, ours.last(), `Input "page", which is data: "text"`)
	for _, m := range []*caller{ours, stock} {
		var roles []llms.ChatMessageType
		for _, message := range m.prompts[0] {
			roles = append(roles, message.Role)
		}
		are(t, "roles", roles, "system", "human", "ai", "human")
		holds(t, m.last(), poison)
	}
}

func TestDatesAreInTheHostsZone(t *testing.T) {
	mem := poisoned(t)
	stored, err := mem.Memories(t.Context(), api.Listing{})
	ok(t, err)
	for hours, name := range map[int]string{14: "(UTC+14:00)", -12: "(UTC-12:00)"} { // never the same day
		m, zone := takes(step{"done"}), time.FixedZone("", hours*3600)
		ask(t, newAgent(t, m, mem, nil, langchain.WithTimeZone(zone), langchain.WithHistory(0)), poison+"?")
		holds(t, m.last(), "date="+stored[0].Label.Time.In(zone).Format(time.DateOnly), name)
	}
}
