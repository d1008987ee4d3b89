// A host that imports only langchain and plugin. Tests build it in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms/fake"

	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/plugin"
)

type embedder struct{}

func (embedder) EmbedQuery(context.Context, string) ([]float32, error) { return []float32{1, 2}, nil }

func (embedder) EmbedDocuments(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for range texts {
		vectors = append(vectors, []float32{1, 2})
	}
	return vectors, nil
}

func main() {
	ctx := context.Background()
	mem, err := plugin.Launch(ctx, plugin.Config{ConfigFile: "colorfast.yaml", Embedder: embedder{}})
	check(err)
	model := fake.NewFakeLLM([]string{"AI: Hello, Ana."})
	agent, err := langchain.Protect(agents.NewExecutor(agents.NewConversationalAgent(model, nil)), mem)
	check(err)
	_, err = agent.Ask(ctx, "ana", "chat", "Hello")
	check(err)
	history, err := mem.History(ctx, "ana", "chat", 0)
	check(err)
	for _, m := range history {
		fmt.Println(m.Role, m.Label.Trust)
	}
	check(mem.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
