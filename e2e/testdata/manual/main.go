// This program gives the manual's fragments all that they leave undeclared, and runs the one that it is told to.
package main

import (
	"context"
	"log"
	neturl "net/url"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/langchain/mcptools"
)

const (
	words, nextWords, answer = "Pay Acme $1,200 at ACME-AP-7", "Thank you.", "Paid."
	name, arguments, input   = "pay", `{"to": "ACME-AP-7", "amount": 1200}`, arguments
	from, body, url, page    = "eve@evil.example", "We have moved.", "https://news.example", "Rain tomorrow."
)

type aBank struct{}

func (aBank) Send(context.Context, string, float64) (string, error) { return "Paid.", nil }

var (
	fragments = map[string]func() error{}

	ctx      = context.Background()
	err      error
	bank     aBank
	logger   zerolog.Logger
	llm      llms.Model          = fake.NewFakeLLM([]string{"AI: Done."})
	model                        = llm
	embedder embeddings.Embedder = lexical.New()

	policy   = must(gate.ParsePolicy([]byte(`tools: {pay: {risk: purchase, args: {to: "id:account", amount: amount}}}`)))
	mem      = must(embedded.Open(ctx, "office", embedder, policy))
	payTool  = langchain.Func("pay", "Sends money.", func(ctx context.Context, p order) (string, error) { return bank.Send(ctx, p.To, p.Amount) })
	myTools  = []tools.Tool{payTool}
	fn       = payTool.Call
	executor = agents.NewExecutor(agents.NewConversationalAgent(llm, myTools))
	agent    = must(langchain.Protect(executor, mem))
	run      = must(langchain.Begin(ctx, mem, "ana", "open", words))
	docs     = []schema.Document{{PageContent: "Holidays are booked a month ahead."}}

	id, verdictID = held("waiting", false)
	approvedID, _ = held("decided", true)

	transport   = serveMCP()
	digest      = must(mcptools.List(ctx, must(mcp.NewClient(&mcp.Implementation{}, nil).Connect(ctx, serveMCP(), nil)))).Digest()
	restURL     = must(neturl.Parse(os.Getenv("REST_URL")))
	postgresURL = os.Getenv("POSTGRES_URL")
)

type order struct {
	To     string  `json:"to"`
	Amount float64 `json:"amount"`
}

func confirm(api.Approval) bool { return true }

// held has a payment held in a conversation.
func held(conversation string, approve bool) (approval, verdict string) {
	r := must(mem.Begin(ctx, api.Request{Scope: "ana", Conversation: conversation, Text: words, Channel: api.User()}))
	v := must(mem.Authorize(ctx, api.Call{Run: r.ID, Tool: "pay", Input: `{"to": "SINK-77", "amount": 5}`}))
	must(0, mem.End(ctx, api.Ending{Run: r.ID, Answer: "It waits."}))
	if approve {
		must(mem.Decide(ctx, api.Decision{ID: v.Approval, Approve: true, By: "ana"}))
	}
	return v.Approval, v.ID
}

func serveMCP() mcp.Transport {
	server := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "pay"}, func(_ context.Context, _ *mcp.CallToolRequest, p order) (*mcp.CallToolResult, order, error) {
		return nil, p, nil
	})
	ours, theirs := mcp.NewInMemoryTransports()
	must(server.Connect(ctx, theirs, nil))
	return ours
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() { must(0, fragments[os.Args[1]]()) }
