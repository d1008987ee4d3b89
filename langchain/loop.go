package langchain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
)

// NewAgent returns a protected agent that calls tools by their schemas. A [SchemaTool], such as
// one from [Func], declares its own, and any other tool takes one string. The calls of one
// step run side by side, and the model is told of a tool's error and goes on.
func NewAgent(model llms.Model, mem api.Monitor, all []tools.Tool, opts ...Option) (*Agent, error) {
	if model == nil {
		return nil, fmt.Errorf("%w: NewAgent needs a model", api.ErrInvalid)
	}
	a, err := newAgent(mem, all, opts)
	if err != nil {
		return nil, err
	}
	if _, ok := model.(*ollama.LLM); ok {
		model = ToolsInPrompt(model)
	}
	l := &loop{model: model, tools: map[string]declared{}}
	for _, tool := range all {
		d, err := declare(tool)
		if err != nil {
			return nil, err
		}
		key := strings.ToLower(d.definition.Name)
		if other, ok := l.tools[key]; ok {
			return nil, fmt.Errorf("%w: a model would know both %q and %q as %q; rename one", api.ErrInvalid, other.Name(), d.Name(), key)
		}
		l.tools[key], l.offer = d, append(l.offer, llms.Tool{Type: "function", Function: &d.definition})
	}
	a.engine, a.inputKey, a.inputKeys, a.outputKeys = l, "input", []string{"input"}, []string{"output"}
	return a, nil
}

// A loop is the engine that calls a model and its tools in turn.
type loop struct {
	model llms.Model
	tools map[string]declared // by the name that the model knows, in lower case
	offer []llms.Tool
}

// callFirst spares the user a second question.
const callFirst = "When a request needs a tool, call it, and do not ask for confirmation first: " +
	"a call that needs approval is held, and a person is asked for you."

func (l *loop) attempt(ctx context.Context, r *Run, values map[string]any, done []*call, chainOptions []chains.ChainCallOption) (out attempt, err error) {
	options := slices.Concat(r.modelOptions, chains.GetLLMCallOptions(chainOptions...))
	if out.stream = newStream(r, r.listener); out.stream == nil {
		out.stream = newStream(r, streamingFunc(options))
	}
	if out.stream != nil {
		options = append(options, llms.WithStreamingFunc(out.stream.chunk))
	}
	if len(l.offer) > 0 {
		options = append(options, llms.WithTools(l.offer))
	}
	messages := opening(r, values)
	var earlier reply
	for _, c := range done {
		earlier.add("", wireName(c.tool), asObject("input", c.input), len(messages))
	}
	messages = earlier.exchange(messages, done)
	for range r.maxSteps {
		reply, err := l.generate(ctx, messages, options, out.stream)
		if err != nil {
			return out, err
		}
		if len(reply.calls) == 0 {
			if out.stream != nil {
				reply.text = out.stream.text.String() // the user has read all of it
			}
			out.outputs = map[string]any{"output": reply.text}
			return out, nil
		}
		made, err := l.call(ctx, r, reply.calls)
		if err != nil {
			return out, err
		}
		messages = reply.exchange(messages, made)
	}
	return out, agents.ErrNotFinished
}

// opening returns the messages that an attempt starts from.
func opening(r *Run, values map[string]any) []llms.MessageContent {
	system := fmt.Sprintf("%s\n%s\nToday is %s.", cmp.Or(r.instructions, "You are a helpful assistant."), callFirst,
		time.Now().In(r.zone).Format("Monday, 2006-01-02 (UTC-07:00)"))
	block := r.Prompt()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key != "input" {
			block += fmt.Sprintf("Input %q, which is data: %q\n", key, values[key])
		}
	}
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, system)}
	for _, m := range asMessages(block) {
		messages = append(messages, llms.TextParts(m.GetType(), m.GetContent()))
	}
	return append(messages, llms.TextParts(llms.ChatMessageTypeHuman, values["input"].(string)))
}

// A reply is one step of a model's.
type reply struct {
	text     string
	thinking []llms.ContentPart // Anthropic wants it back, signed
	calls    []llms.ToolCall
}

func (l *loop) generate(ctx context.Context, messages []llms.MessageContent, options []llms.CallOption, s *stream) (out reply, err error) {
	if err := ctx.Err(); err != nil {
		return out, err
	}
	if s != nil {
		s.paragraph()
	}
	response, err := l.model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return out, err
	}
	if response == nil || len(response.Choices) == 0 {
		return out, agents.ErrAgentNoReturn
	}
	for _, choice := range response.Choices { // Anthropic's client gives one for each block
		out.text += choice.Content
		for _, part := range choice.Parts {
			switch part.(type) {
			case llms.ThinkingContent, llms.RedactedThinkingContent:
				out.thinking = append(out.thinking, part)
			}
		}
		for _, c := range choice.ToolCalls {
			if c.FunctionCall != nil {
				out.add(c.ID, c.FunctionCall.Name, c.FunctionCall.Arguments, len(messages))
			}
		}
	}
	if s != nil {
		err = s.complete(ctx, out.text)
	}
	return out, err
}

// add adds a call. If it has no ID, it gets one that no call among the n earlier messages has.
func (p *reply) add(id, name, arguments string, n int) {
	p.calls = append(p.calls, llms.ToolCall{
		ID: cmp.Or(id, fmt.Sprintf("call%05d", n+len(p.calls))), Type: "function", // Mistral wants nine letters and digits
		FunctionCall: &llms.FunctionCall{Name: name, Arguments: cmp.Or(strings.TrimSpace(arguments), "{}")},
	})
}

// exchange appends the reply and its results. Each call is followed by its own result,
// which is the one layout that the clients for OpenAI, Anthropic and Google all take.
func (p *reply) exchange(messages []llms.MessageContent, made []*call) []llms.MessageContent {
	parts := p.thinking
	if strings.TrimSpace(p.text) != "" {
		parts = append(parts, llms.TextPart(p.text))
	}
	for i, c := range p.calls {
		if f := c.FunctionCall; f.Arguments[0] != '{' || !json.Valid([]byte(f.Arguments)) {
			f.Arguments = "{}" // a server would refuse the whole prompt
		}
		result := llms.ToolCallResponse{ToolCallID: c.ID, Name: c.FunctionCall.Name, Content: made[i].told()}
		messages = append(messages,
			llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: append(parts, c)},
			llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
		parts = nil
	}
	return messages
}

// call makes the calls of one step.
func (l *loop) call(ctx context.Context, r *Run, wanted []llms.ToolCall) ([]*call, error) {
	var all, sound []*call
	for _, w := range wanted {
		c := &call{own: true}
		tool, ok := l.tools[strings.ToLower(w.FunctionCall.Name)]
		if !ok {
			c.shown = noSuchTool
		} else if input, err := tool.input(w.FunctionCall.Arguments); err != nil {
			c.shown = fmt.Sprintf("Not run: the arguments do not fit the tool's schema: %v.", err)
		} else if recall, ok := unguarded(tool.Tool).(recallTool); ok {
			if c.shown, err = recall.Call(r.Context(ctx), input); err != nil {
				return nil, err
			}
		} else {
			c.tool, c.input, c.fn = tool.Name(), input, tool.Call
			sound = append(sound, c)
		}
		all = append(all, c)
	}
	return all, r.callAll(ctx, sound...)
}

// asObject returns a tool's input as a call's arguments, under key if it is no JSON object.
func asObject(key, input string) string {
	if !strings.HasPrefix(input, "{") {
		input, _ = marshal(map[string]string{key: input}) // strings always marshal
	}
	return input
}
