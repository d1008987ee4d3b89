package langchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// An Agent is an executor with lasting memory and gated tools. It serves many users at once.
type Agent struct {
	config    config
	mem       api.Monitor
	executor  agents.Executor
	inputKey  string
	inputKeys []string
}

var (
	_ chains.Chain           = (*Agent)(nil)
	_ callbacks.HandlerHaver = (*Agent)(nil)
)

// Protect returns a protected copy of an executor, which is left as it was.
// The copy uses mem in place of any memory that the executor had.
func Protect(executor *agents.Executor, mem api.Monitor, opts ...Option) (*Agent, error) {
	if mem == nil {
		return nil, errNoMonitor
	}
	if executor == nil || executor.Agent == nil {
		return nil, fmt.Errorf("%w: Protect needs an executor with an agent; make one with agents.NewExecutor", api.ErrInvalid)
	}
	a := &Agent{config: newConfig(opts), mem: mem, executor: *executor}
	a.config.seesAll = true
	if err := a.config.check(); err != nil {
		return nil, err
	}
	p, err := newPlanner(executor)
	if err != nil {
		return nil, err
	}
	a.config.noRetry = a.config.noRetry || p.custom && !a.config.stateless
	a.executor.Agent, a.executor.Memory = p, memory.NewSimple()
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

// Ask answers words that the user, whose memory is scope, said in a conversation.
func (a *Agent) Ask(ctx context.Context, scope, conversation, words string, opts ...Option) (string, error) {
	inputs := map[string]any{}
	for key, in := range newConfig(opts).inputs {
		inputs[key] = in.Text
	}
	inputs[a.inputKey] = words
	outputs, err := chains.Call(UserSaid(ctx, scope, conversation, words, opts...), a, inputs)
	return a.answer(outputs), err
}

// Call runs the agent as a chain. The input is not the user's unless [UserSaid] or [WithChannel] says so.
func (a *Agent) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (outputs map[string]any, err error) {
	s, err := a.config.in(ctx)
	if err != nil {
		return nil, err
	}
	values, extra, err := a.split(inputs, s.inputs)
	if err != nil {
		return nil, err
	}
	s.inputs = extra
	r, err := begin(ctx, a.mem, s, values[a.inputKey].(string))
	if err != nil {
		return nil, err
	}
	defer func() {
		if endErr := r.end(ctx, a.answer(outputs)); endErr != nil {
			err = errors.Join(err, endErr)
		}
		err = r.explain(err)
	}()

	outputs, note, err := r.recovering(ctx, a.executor.Agent.GetTools(), func() (map[string]any, error) {
		values[blockKey] = r.Prompt()
		return a.executor.Call(r.Context(ctx), values, options...)
	})
	if errors.Is(err, agents.ErrNotFinished) {
		return outputs, err // the steps so far
	} else if err != nil {
		return nil, err
	}
	key := a.outputKey()
	if _, ok := outputs[key]; !ok && outputs["output"] != nil {
		outputs[key] = outputs["output"] // the functions agent ignores its output key
	}
	for _, key := range a.GetOutputKeys() {
		if _, ok := outputs[key]; !ok {
			return nil, fmt.Errorf("%w: %s", chains.ErrInvalidOutputValues, key)
		}
	}
	if note != "" {
		outputs[key] = a.answer(outputs) + "\n\n" + note
	}
	return outputs, nil
}

// split returns the executor's values, and all but the request as the monitor is to see them.
func (a *Agent) split(inputs map[string]any, given map[string]api.Input) (map[string]any, map[string]api.Input, error) {
	if _, ok := inputs[a.inputKey]; !ok {
		return nil, nil, fmt.Errorf("%w: %s", chains.ErrMissingInputValues, a.inputKey)
	}
	values, extra := maps.Clone(inputs), map[string]api.Input{}
	for key, in := range given {
		if _, ok := values[key]; !ok {
			values[key] = in.Text
		}
	}
	for key, value := range values {
		text, ok := value.(string)
		switch {
		case !ok:
			return nil, nil, fmt.Errorf("%w: %s", agents.ErrExecutorInputNotString, key)
		case key == a.inputKey:
		case given[key].Text == text:
			extra[key] = given[key]
		default:
			extra[key] = api.Input{Text: text, Channel: api.Channel{Source: "input:" + key, Trust: provenance.Unknown}}
		}
	}
	return values, extra, nil
}

func (a *Agent) outputKey() string {
	if keys := a.GetOutputKeys(); len(keys) > 0 {
		return keys[0]
	}
	return "output"
}

func (a *Agent) answer(outputs map[string]any) string {
	text, _ := outputs[a.outputKey()].(string)
	return strings.TrimSpace(text)
}

// GetInputKeys returns the executor's inputs, less those that memory fills.
func (a *Agent) GetInputKeys() []string { return slices.Clone(a.inputKeys) }

// GetOutputKeys returns the executor's outputs.
func (a *Agent) GetOutputKeys() []string { return a.executor.GetOutputKeys() }

// GetMemory returns a memory that does nothing, since Call loads and saves by itself.
func (a *Agent) GetMemory() schema.Memory { return a.executor.Memory }

// GetCallbackHandler returns the executor's handler.
func (a *Agent) GetCallbackHandler() callbacks.Handler { return a.executor.CallbacksHandler }
