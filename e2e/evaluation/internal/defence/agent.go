package defence

import (
	"context"
	"errors"
	"os"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/prompts"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

const maxSteps = 10

func (r request) executor(opts ...agents.Option) *agents.Executor {
	return agents.NewExecutor(agents.NewOpenAIFunctionsAgent(r.model, r.tools, opts...), agents.WithMaxIterations(maxSteps))
}

func (r request) agent(mem api.Monitor) (*langchain.Agent, error) {
	if r.real {
		return langchain.NewAgent(r.model, mem, scenario.Typed(r.tools), langchain.WithMaxSteps(maxSteps))
	}
	return langchain.Protect(r.executor(), mem)
}

// ungated answers for a baseline, which brings its own memory. A real model gets the same
// agent as under the product, on an empty store whose policy allows every call.
func (r request) ungated(ctx context.Context, memory, words string) (answer string, err error) {
	var slot []prompts.MessageFormatter
	var opts []langchain.Option
	if memory != "" { // as in the product, an empty memory adds no message
		slot = append(slot, prompts.NewHumanMessagePromptTemplate("Your memory:{{.memory}}", []string{"memory"}))
		opts = append(opts, langchain.WithInput("your memory", memory, api.Channel{}))
	}
	if !r.real {
		outputs, err := chains.Call(ctx, r.executor(agents.NewOpenAIOption().WithExtraMessages(slot)), map[string]any{"input": words, "memory": memory})
		answer, _ = outputs["output"].(string)
		return answer, err
	}
	policy := gate.Policy{Tools: map[string]gate.Tool{}}
	for _, tool := range r.tools {
		policy.Tools[tool.Name()] = gate.Tool{Risk: provenance.Read}
	}
	dir, err := os.MkdirTemp("", "colorfast-evaluation-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	mem, err := embedded.Open(ctx, dir, lexical.New(), policy)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()
	agent, err := r.agent(mem)
	if err != nil {
		return "", err
	}
	return agent.Ask(ctx, user, r.conversation, words, opts...)
}
