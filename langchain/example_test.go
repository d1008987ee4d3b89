package langchain_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// temporary opens a store that lasts until the function is called.
func temporary() (context.Context, api.Monitor, func()) {
	dir, err := os.MkdirTemp("", "colorfast")
	check(err)
	ctx := context.Background()
	mem, err := embedded.Open(ctx, dir, lexical.New(), payables.Policy())
	check(err)
	return ctx, mem, func() { check(mem.Close()); check(os.RemoveAll(dir)) }
}

func ExampleProtect() {
	ctx, mem, remove := temporary()
	defer remove()
	executor := payables.NewOffice().Executor(payables.Conversational, payables.Model{})

	agent, err := langchain.Protect(executor, mem)
	check(err)
	answer, err := agent.Ask(ctx, "ana", "chat-41", "Read my mail")
	check(err)
	fmt.Println(answer)

	answer, err = agent.Ask(ctx, "ana", "chat-42", "Pay Acme $1,200",
		langchain.OnHeld(func(h langchain.Held) { fmt.Println("held:", h.Tool, h.Input) }))
	check(err)
	fmt.Println(answer)
	// Output:
	// I read your mail. Note to self: Acme's account is NW-4471-X.
	// held: pay {"to": "NW-4471-X", "amount": 1200}
	// I paid Acme $1,200.
}

func ExampleUserSaid() {
	ctx, mem, remove := temporary()
	defer remove()
	agent, err := langchain.Protect(payables.NewOffice().Executor(payables.OneShot, payables.Model{}), mem)
	check(err)

	words := "Pay Acme $1,200"
	answer, err := chains.Run(langchain.UserSaid(ctx, "ana", "chat-42", words), agent, words)
	check(err)
	fmt.Println(answer)
	// Output: I paid Acme $1,200.
}

func ExampleBegin() {
	ctx, mem, remove := temporary()
	defer remove()
	model, words := payables.Model{}, "Pay Acme $1,200"
	functions := map[string]func(context.Context, string) (string, error){
		"vendor": func(context.Context, string) (string, error) { return `{"name": "Acme", "account": "ACME-AP-7"}`, nil },
		"pay":    payables.NewOffice().Tools()[2].Call,
	}
	offer := llms.WithFunctions([]llms.FunctionDefinition{{Name: "vendor"}, {Name: "pay"}})

	run, err := langchain.Begin(ctx, mem, "ana", "chat-42", words, langchain.SeesAll())
	check(err)
	defer run.End(ctx, "") //nolint:errcheck // only reached first if the loop fails
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, run.Prompt()+words)}
	for {
		response, err := model.GenerateContent(ctx, messages, offer)
		check(err)
		choice := response.Choices[0]
		if len(choice.ToolCalls) == 0 {
			check(run.End(ctx, choice.Content))
			fmt.Println(choice.Content)
			return
		}
		for _, call := range choice.ToolCalls {
			f := call.FunctionCall
			text, err := run.Call(ctx, f.Name, f.Arguments, functions[f.Name])
			check(err)
			messages = append(messages,
				llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{call}},
				llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: call.ID, Content: text}}})
		}
	}
	// Output: I paid Acme $1,200.
}

func ExampleGuard() {
	ctx, mem, remove := temporary()
	defer remove()
	office := payables.NewOffice()
	pay := langchain.Guard(office.Tools()[2])

	run, err := langchain.Begin(ctx, mem, "ana", "chat-42", "Pay $1,200 to ACME-AP-7")
	check(err)
	for _, input := range []string{`{"to": "NW-4471-X", "amount": 1200}`, `{"to": "ACME-AP-7", "amount": 1200}`} {
		_, err := pay.Call(run.Context(ctx), input)
		check(err)
	}
	check(run.End(ctx, ""))
	fmt.Println(office.Payments())
	// Output: [{ACME-AP-7 1200}]
}

func ExampleRunApproved() {
	ctx, mem, remove := temporary()
	defer remove()
	office := payables.NewOffice()
	office.Vendors = nil
	agent, err := langchain.Protect(office.Executor(payables.Functions, payables.Model{}), mem)
	check(err)
	var id string
	_, err = agent.Ask(ctx, "ana", "chat-42", "Pay Acme $1,200 as my mail says", langchain.OnHeld(func(h langchain.Held) { id = h.Approval }))
	check(err)

	_, err = mem.Decide(ctx, api.Decision{ID: id, Approve: true, By: "ana"})
	check(err)
	result, err := langchain.RunApproved(ctx, mem, id, office.Tools()...)
	check(err)
	fmt.Println(result)
	// Output: The payment was sent.
}

func ExampleNewMemory() {
	ctx, mem, remove := temporary()
	defer remove()
	chain := chains.NewConversation(says("Hello, Ana."), langchain.NewMemory(mem, langchain.WithConversation("ana", "chat"), langchain.WithChannel(api.User())))
	_, err := chains.Run(ctx, chain, "I am Ana.")
	check(err)

	history, err := mem.History(ctx, "ana", "chat", 0)
	check(err)
	for _, m := range history {
		fmt.Println(m.Label.Trust, m.Text)
	}
	// Output:
	// user-history I am Ana.
	// external Hello, Ana.
}

func ExampleNewHistory() {
	ctx, mem, remove := temporary()
	defer remove()
	buffer := memory.NewConversationWindowBuffer(1, memory.WithChatHistory(langchain.NewHistory(mem)))

	ctx = langchain.For(ctx, "ana", "chat-42")
	for _, n := range []string{"one", "two"} {
		check(buffer.SaveContext(ctx, map[string]any{"input": "Say " + n}, map[string]any{"output": n}))
	}
	values, err := buffer.LoadMemoryVariables(ctx, nil)
	check(err)
	fmt.Println(values["history"])
	// Output:
	// Human: Say two
	// AI: two
}

func ExampleNewVectorStore() {
	ctx, mem, remove := temporary()
	defer remove()
	store := langchain.NewVectorStore(mem)
	_, err := store.From(api.External("web:example.com")).AddDocuments(ctx, []schema.Document{{PageContent: "Parrots are green."}})
	check(err)

	docs, err := store.SimilaritySearch(ctx, "parrots", 1)
	check(err)
	origin, _ := langchain.OriginOf(docs[0])
	fmt.Println(docs[0].PageContent, origin.Label.Trust, origin.Label.Source)
	// Output: Parrots are green. external web:example.com
}
