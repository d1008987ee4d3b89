package langchain_test

import (
	"fmt"
	"testing"

	"github.com/tmc/langchaingo/chains"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/langchain"
)

func TestAChainsAnswerGoesWithWhatItRecalled(t *testing.T) {
	const secret = "The locker code is PIN-4471."
	for name, remove := range map[string]func(api.Monitor, string) (api.Impact, error){
		"forget": func(mem api.Monitor, id string) (api.Impact, error) {
			return mem.Forget(t.Context(), api.Erasure{Memory: id, By: "ops"})
		},
		"forget the scope": func(mem api.Monitor, _ string) (api.Impact, error) {
			return mem.Forget(t.Context(), api.Erasure{Scope: "ana", By: "ops"})
		},
		"revoke": func(mem api.Monitor, id string) (api.Impact, error) {
			return mem.Revoke(t.Context(), api.Revocation{ID: id, By: "ops"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			mem := open(t)
			id := remember(t, mem, "ana", api.User(), secret)
			m, ctx := langchain.NewMemory(mem, langchain.WithShared("ana")), langchain.For(t.Context(), "ben", "chat")
			inputs := map[string]any{"input": "What is the locker code?"}
			for range 2 { // two requests at once
				loaded, err := m.LoadMemoryVariables(ctx, inputs)
				ok(t, err)
				holds(t, fmt.Sprint(loaded), secret)
			}
			for range 2 {
				ok(t, m.SaveContext(ctx, inputs, map[string]any{"output": "It is PIN-4471."}))
			}
			impact, err := remove(mem, id)
			ok(t, err)
			is(t, "memories reached", len(impact.Memories), 3)
			left, err := mem.Memories(ctx, api.Listing{})
			ok(t, err)
			lacks(t, fmt.Sprint(left), "PIN-4471")
		})
	}
}

func TestAChainGoesOnWhileTheEmbedderIsDown(t *testing.T) {
	embedder := new(apitest.Service)
	mem, err := embedded.Open(t.Context(), t.TempDir(), embedder, gate.Policy{})
	ok(t, err)
	defer mem.Close()
	model, ctx := says("Good morning.", "You said hello."), langchain.For(t.Context(), "ana", "chat")
	chain := chains.NewConversation(model, langchain.NewMemory(mem))
	_, err = chains.Run(ctx, chain, "Hello.")
	ok(t, err)
	lacks(t, model.last(), "recall is off")
	embedder.Set(apitest.Down)
	_, err = chains.Run(ctx, chain, "What did I say?")
	ok(t, err)
	holds(t, model.last(), "Good morning.", "recall is off")
	is(t, "messages", len(trusts(t, mem, "ana", "chat")), 4)
}
