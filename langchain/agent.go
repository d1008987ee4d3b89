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
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// An Agent is a model with lasting memory and gated tools. It serves many users at once.
// [NewAgent] and [Protect] make one.
type Agent struct {
	config     config
	mem        api.Monitor
	tools      []tools.Tool
	engine     engine
	inputKey   string
	inputKeys  []string
	outputKeys []string
	handler    callbacks.Handler
}

// An engine makes one attempt at a request. If that is resumed, the model is shown done as its first calls.
type engine interface {
	attempt(ctx context.Context, r *Run, values map[string]any, done []*call, options []chains.ChainCallOption) (attempt, error)
}

// An attempt is what an engine produced.
type attempt struct {
	outputs map[string]any
	stream  *stream // what the model wrote on the way, or nil if nobody listens
}

var (
	_ chains.Chain           = (*Agent)(nil)
	_ callbacks.HandlerHaver = (*Agent)(nil)
)

func newAgent(mem api.Monitor, all []tools.Tool, opts []Option) (*Agent, error) {
	if mem == nil {
		return nil, errNoMonitor
	}
	for i, tool := range all {
		if tool == nil {
			return nil, fmt.Errorf("%w: the agent's tool at index %d is nil", api.ErrInvalid, i)
		}
		if named(all[:i], tool.Name()) != nil {
			return nil, fmt.Errorf("%w: two tools are called %q, letter case aside, and a policy cannot tell them apart; rename one", api.ErrInvalid, tool.Name())
		}
		if f, ok := unguarded(tool).(function); ok && f.broken != nil {
			return nil, f.broken
		}
	}
	a := &Agent{config: newConfig(opts), mem: mem, tools: slices.Clone(all)}
	a.config.seesAll, a.config.descriptions = true, descriptions(all)
	return a, a.config.check()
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
func (a *Agent) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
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
	return a.run(ctx, r, values, options)
}

// run takes a begun run to its end.
func (a *Agent) run(ctx context.Context, r *Run, values map[string]any, options []chains.ChainCallOption) (outputs map[string]any, err error) {
	var ending api.Ending
	var kept attempt
	defer func() {
		if err != nil {
			err = errors.Join(err, kept.stream.abandon(ctx))
		}
		err = r.explain(errors.Join(err, r.end(ctx, ending)))
	}()
	done, err := a.takeUp(ctx, r, values)
	if err != nil {
		return nil, err
	}
	kept, note, err := r.recovering(ctx, a.tools, func() (attempt, error) { return a.engine.attempt(ctx, r, values, done, options) })
	// A model that is stuck does not keep the question from the user.
	stuck := errors.Is(err, agents.ErrNotFinished) || errors.Is(err, agents.ErrUnableToParseOutput)
	if err != nil && !stuck {
		return nil, err
	}
	question, asked, askErr := a.question(ctx, r)
	switch {
	case askErr != nil:
		return nil, errors.Join(err, askErr)
	case stuck && question == "":
		return kept.outputs, err // the steps so far
	case stuck:
		kept.outputs = map[string]any{a.outputKey(): kept.stream.written()}
	default:
		if err := a.complete(kept.outputs); err != nil {
			return nil, err
		}
	}

	outputs, answer := kept.outputs, paragraphs(a.answer(kept.outputs), note)
	if note = paragraphs(note, question); note != "" {
		outputs[a.outputKey()] = paragraphs(answer, question)
	}
	if err := kept.stream.finish(ctx, note); err != nil {
		return nil, err
	}
	if _, live := a.engine.(*loop); !live && r.listener != nil {
		if err := r.listener(ctx, []byte(a.answer(outputs))); err != nil {
			return nil, err
		}
	}
	ending = api.Ending{Answer: answer, Question: question, Asked: asked}
	return outputs, nil
}

// complete checks that outputs has every key.
func (a *Agent) complete(outputs map[string]any) error {
	if _, ok := outputs[a.outputKey()]; !ok && outputs["output"] != nil {
		outputs[a.outputKey()] = outputs["output"] // the functions agent ignores its output key
	}
	for _, key := range a.outputKeys {
		if _, ok := outputs[key]; !ok {
			return fmt.Errorf("%w: %s", chains.ErrInvalidOutputValues, key)
		}
	}
	return nil
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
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

// GetInputKeys returns the agent's inputs, less those that memory fills.
func (a *Agent) GetInputKeys() []string { return slices.Clone(a.inputKeys) }

// GetOutputKeys returns the agent's outputs.
func (a *Agent) GetOutputKeys() []string { return slices.Clone(a.outputKeys) }

// GetMemory returns a memory that does nothing, since Call loads and saves by itself.
func (a *Agent) GetMemory() schema.Memory { return memory.NewSimple() }

// GetCallbackHandler returns the handler of the executor, if there is one.
func (a *Agent) GetCallbackHandler() callbacks.Handler { return a.handler }
