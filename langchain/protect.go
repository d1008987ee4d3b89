package langchain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
)

// Protect returns a protected copy of an executor, which is left as it was.
// The copy uses mem in place of any memory that the executor had.
func Protect(executor *agents.Executor, mem api.Monitor, opts ...Option) (*Agent, error) {
	if executor == nil || executor.Agent == nil {
		return nil, fmt.Errorf("%w: Protect needs an executor with an agent; make one with agents.NewExecutor", api.ErrInvalid)
	}
	a, err := newAgent(mem, executor.Agent.GetTools(), opts)
	if err != nil {
		return nil, err
	}
	p, err := newPlanner(executor)
	if err != nil {
		return nil, err
	}
	e := &protected{executor: *executor, planner: p}
	e.executor.Agent, e.executor.Memory = p, memory.NewSimple()
	a.engine, a.outputKeys, a.handler = e, executor.GetOutputKeys(), executor.CallbacksHandler
	a.config.noRetry = a.config.noRetry || p.custom && !a.config.stateless
	a.inputKeys = slices.DeleteFunc(slices.Clone(p.GetInputKeys()), func(key string) bool {
		_, given := a.config.inputs[key]
		return given || slices.Contains(p.memoryKeys, key)
	})
	switch {
	case slices.Contains(a.inputKeys, "input"):
		a.inputKey = "input"
	case len(a.inputKeys) == 1:
		a.inputKey = a.inputKeys[0]
	default:
		return nil, fmt.Errorf(`%w: cannot tell which of the inputs %q is the request; call it "input"`, api.ErrInvalid, a.inputKeys)
	}
	return a, nil
}

// protected is the engine of an executor.
type protected struct {
	executor agents.Executor
	planner  *planner
}

// A progress is what an attempt tells its planner, through the context.
type progress struct {
	stream *stream
	steps  []schema.AgentStep // taken before the executor began
}

type progressKey struct{}

func (e *protected) attempt(ctx context.Context, r *Run, values map[string]any, done []*call, options []chains.ChainCallOption) (attempt, error) {
	to := streamingFunc(chains.GetLLMCallOptions(options...))
	if h := e.planner.handler; to == nil && h != nil {
		to = func(ctx context.Context, chunk []byte) error { h.HandleStreamingFunc(ctx, chunk); return nil }
	}
	s := newStream(r, to)
	if s != nil {
		options = append(slices.Clip(options), chains.WithStreamingFunc(s.chunk))
	}
	values = maps.Clone(values)
	values[blockKey] = r.Prompt()
	if r.confirms {
		values[blockKey] = r.Prompt() + callFirst + "\n"
	}
	p := progress{stream: s}
	for i, c := range done {
		action := schema.AgentAction{
			Tool: c.tool, ToolInput: c.input, ToolID: fmt.Sprintf("held%05d", i),
			Log: fmt.Sprintf("Thought: I need a tool.\nAction: %s\nAction Input: %s", c.tool, c.input),
		}
		if _, functions := e.planner.Agent.(*agents.OpenAIFunctionsAgent); functions {
			action.ToolInput = asObject("__arg1", c.input)
		}
		p.steps = append(p.steps, schema.AgentStep{Action: action, Observation: c.told()})
	}
	outputs, err := e.executor.Call(context.WithValue(r.Context(ctx), progressKey{}, p), values, options...)
	return attempt{outputs, s}, err
}
