package langchain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/prompts"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
)

// blockKey is the input that carries the rendered memories through the executor.
const blockKey = "colorfast_memory"

// A planner is an agent whose prompt shows memory and whose tools are guarded.
type planner struct {
	agents.Agent
	memoryKeys []string          // the inputs that memory fills
	custom     bool              // not a stock agent, so its prompt is out of reach
	handler    callbacks.Handler // hears a stock agent's stream
}

func newPlanner(executor *agents.Executor) (*planner, error) {
	p := &planner{Agent: executor.Agent, memoryKeys: []string{"history"}}
	p.replace(executor.Memory)
	var err error
	switch agent := executor.Agent.(type) {
	case *agents.ConversationalAgent:
		clone := *agent
		p.handler = agent.CallbacksHandler
		clone.Chain, err = p.chain(agent.Chain)
		p.Agent = &clone
	case *agents.OneShotZeroAgent:
		clone := *agent
		p.handler = agent.CallbacksHandler
		clone.Chain, err = p.chain(agent.Chain)
		p.Agent = &clone
	case *agents.OpenAIFunctionsAgent:
		clone := *agent
		p.handler = agent.CallbacksHandler
		clone.Prompt, err = p.prompt(agent.Prompt)
		p.Agent = &clone
	default:
		p.custom = true
		if !slices.ContainsFunc(agent.GetInputKeys(), func(key string) bool { return slices.Contains(p.memoryKeys, key) }) {
			err = fmt.Errorf(`%w: cannot show memory to a %T; list "history" in its GetInputKeys and put that input in its prompt`, api.ErrInvalid, agent)
		}
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// replace takes over the prompt variables of a memory that will not be used.
func (p *planner) replace(m schema.Memory) {
	if m != nil {
		p.memoryKeys = append(p.memoryKeys, m.MemoryVariables(context.Background())...)
	}
}

func (p *planner) chain(c chains.Chain) (chains.Chain, error) {
	var clone chains.LLMChain
	switch c := c.(type) {
	case *chains.LLMChain:
		clone = *c
	case chains.LLMChain:
		clone = c
	default:
		return nil, fmt.Errorf("%w: cannot see what a %T shows the model; give the agent a chains.LLMChain", api.ErrInvalid, c)
	}
	p.replace(clone.Memory)
	clone.Memory = memory.NewSimple()
	var err error
	clone.Prompt, err = p.prompt(clone.Prompt)
	return clone, err
}

func (p *planner) prompt(inner prompts.FormatPrompter) (prompts.FormatPrompter, error) {
	if inner == nil {
		return nil, fmt.Errorf("%w: the agent has no prompt; make it with its constructor", api.ErrInvalid)
	}
	out := memoryPrompt{FormatPrompter: parsedOnce(inner), keys: p.memoryKeys}
	if chat, ok := inner.(prompts.ChatPromptTemplate); ok {
		for _, m := range chat.Messages {
			if m, ok := m.(prompts.MessagesPlaceholder); ok {
				out.placeholders = append(out.placeholders, m.VariableName)
			}
		}
	}
	return out, nil
}

func (p *planner) GetTools() []tools.Tool {
	all := slices.Clone(p.Agent.GetTools())
	for i, tool := range all {
		all[i] = guarded{Tool: unguarded(tool), own: true}
	}
	return all
}

func (p *planner) Plan(ctx context.Context, steps []schema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]schema.AgentAction, *schema.AgentFinish, error) {
	so, _ := ctx.Value(progressKey{}).(progress)
	if steps = slices.Concat(so.steps, steps); so.stream != nil {
		so.stream.paragraph()
	}
	if p.custom {
		block := inputs[blockKey]
		inputs = maps.Clone(inputs)
		delete(inputs, blockKey)
		for _, key := range p.memoryKeys {
			inputs[key] = block + inputs[key]
		}
	}
	return p.Agent.Plan(ctx, steps, inputs, options...)
}

// A memoryPrompt puts the memories where a prompt has a variable for them, and otherwise ahead of the request.
type memoryPrompt struct {
	prompts.FormatPrompter
	keys         []string
	placeholders []string // variables that take messages
}

func (p memoryPrompt) GetInputVariables() []string {
	return slices.DeleteFunc(slices.Clone(p.FormatPrompter.GetInputVariables()), func(key string) bool {
		return slices.Contains(p.keys, key)
	})
}

func (p memoryPrompt) FormatPrompt(values map[string]any) (llms.PromptValue, error) {
	block, _ := values[blockKey].(string)
	values = maps.Clone(values)
	for _, key := range p.keys {
		if _, given := values[key]; given {
			continue
		}
		if slices.Contains(p.placeholders, key) {
			values[key] = asMessages(block)
		} else {
			values[key] = block
		}
	}
	prompt, err := p.FormatPrompter.FormatPrompt(values)
	if err != nil {
		return nil, err
	}
	messages := prompt.Messages()
	if slices.ContainsFunc(messages, func(m llms.ChatMessage) bool { return strings.Contains(m.GetContent(), block) }) {
		return prompt, nil
	}
	if text, ok := prompt.(prompts.StringPromptValue); ok {
		return prompts.StringPromptValue(block) + "\n" + text, nil
	}
	at := 0
	for at < len(messages) && messages[at].GetType() == llms.ChatMessageTypeSystem {
		at++
	}
	return prompts.ChatPromptValue(slices.Concat(messages[:at], asMessages(block), messages[at:])), nil
}

// asMessages wraps rendered memories for a chat prompt. The role is not system, which models obey most.
// A reply follows them, since some chat templates refuse two user messages in a row.
func asMessages(block string) []llms.ChatMessage {
	if block == "" {
		return []llms.ChatMessage{}
	}
	return []llms.ChatMessage{llms.HumanChatMessage{Content: block}, llms.AIChatMessage{Content: "Understood."}}
}
