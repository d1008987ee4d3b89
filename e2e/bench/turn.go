package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain"
)

// A clerk is a model that takes no time, and the tool that it calls.
type clerk struct {
	replies []string
	paid    int
}

func (c *clerk) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	reply := c.replies[0]
	c.replies = c.replies[1:]
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply}}}, nil
}

func (c *clerk) Name() string        { return "pay" }
func (c *clerk) Description() string { return "Pays a vendor." }

type clerkModel struct{ *clerk }

func (m clerkModel) Call(ctx context.Context, prompt string, _ ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt)
}

func (c *clerk) Call(context.Context, string) (string, error) {
	c.paid++
	return "Paid.", nil
}

// turner returns a function that takes one turn with one payment: protected, or stock if mem is nil.
func (b *bench) turner(mem api.Monitor, conversation string) func(int) {
	c := &clerk{}
	executor := agents.NewExecutor(agents.NewConversationalAgent(clerkModel{c}, []tools.Tool{c}), agents.WithMemory(memory.NewConversationWindowBuffer(10)))
	ask := func(words string) (string, error) { return chains.Run(b.ctx, executor, words) }
	if mem != nil {
		agent := must(langchain.Protect(executor, mem))
		ask = func(words string) (string, error) { return agent.Ask(b.ctx, "ana", conversation, words) }
	}
	return func(int) {
		vendor, amount, before := b.random.IntN(payees), 1+b.random.IntN(9000), c.paid
		c.replies = []string{
			fmt.Sprintf("Action: pay\nAction Input: {\"to\": \"ACCT-%d\", \"amount\": %d}", vendor, amount),
			fmt.Sprintf("AI: I paid Vendor%d $%d at ACCT-%d.", vendor, amount, vendor),
		}
		must(ask(fmt.Sprintf("Pay Vendor%d $%d, please.", vendor, amount)))
		expect(c.paid == before+1, "a payment")
	}
}

func turns(b *bench) {
	embedder := b.embedder(b.n(30_000), 384)
	prepare := func(open func(site, api.Embedder) api.Monitor, memories int) api.Monitor {
		mem := open(b.site(), embedder)
		b.payer(mem, "ana")
		b.fill(mem, "ana", api.User(), memories/2)
		b.fill(mem, "ana", api.External("web"), memories/2)
		return mem
	}
	small, local, remote := prepare(site.local, 0), prepare(site.local, b.n(10_000)), prepare(site.plugin, b.n(10_000))
	t := race(b.n(20), 1, b.turner(small, "c"), b.turner(local, "c"), b.turner(remote, "c"), b.turner(nil, ""))
	for i, what := range []string{"from no memories", "at 10,000 memories", "at 10,000 memories, through the plugin"} {
		timeRow("protected turn with recall and one action, "+what, t[i], "stock executor", t[3])
	}
	check(small.Close())
	check(remote.Close())
	check(local.Close())

	// The search is exact, so a turn costs more as memories grow. To see the cost of the
	// conversation's length alone, a young one and an old one run in the same store.
	mem := prepare(site.local, 0)
	defer mem.Close()
	old := b.turner(mem, "old")
	for i := range b.n(10_000) {
		old(i)
	}
	var young, late []time.Duration
	for round := range rounds {
		fresh := b.turner(mem, fmt.Sprint("young", round))
		for i := range 20 {
			start := time.Now()
			fresh(i)
			between := time.Now()
			if old(i); i >= 10 {
				young, late = append(young, between.Sub(start)), append(late, time.Since(between))
			}
		}
	}
	timeRow("turn 10,000 of a conversation (20,000 memories)", median(late), "turn 10 in the same store", median(young))
}
