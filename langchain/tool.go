package langchain

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// A SchemaTool is a tool whose input is a JSON object.
type SchemaTool interface {
	tools.Tool
	// Schema returns the JSON schema of the input.
	Schema() json.RawMessage
}

// A ForeignTool is a tool whose description and schema someone else wrote. An agent's runs see them as text of that channel.
type ForeignTool interface {
	SchemaTool
	DescribedBy() api.Channel
}

func descriptions(all []tools.Tool) (inputs []api.Input) {
	for _, tool := range all {
		if t, ok := unguarded(tool).(ForeignTool); ok {
			text := t.Name() + "\n" + t.Description() + "\n" + gate.Prose(string(t.Schema()))
			if n := len(inputs); n > 0 && inputs[n-1].Channel == t.DescribedBy() {
				inputs[n-1].Text += "\n" + text
			} else {
				inputs = append(inputs, api.Input{Text: text, Channel: t.DescribedBy()})
			}
		}
	}
	return inputs
}

// Guard returns a tool that runs only if the gate allows the call, and otherwise
// returns a refusal as text. It needs a run in its context; see [Run.Context].
func Guard(tool tools.Tool) tools.Tool { return guarded{Tool: unguarded(tool)} }

type guarded struct {
	tools.Tool
	own bool // the executor of a protected agent calls it, so a second attempt can be made
}

func unguarded(tool tools.Tool) tools.Tool {
	if g, ok := tool.(guarded); ok {
		return g.Tool
	}
	return tool
}

func (g guarded) Call(ctx context.Context, input string) (string, error) {
	r := frameOf(ctx).run
	if r == nil {
		return "", fmt.Errorf("%w: %s is guarded, so call it from a protected agent or with Run.Context", api.ErrNoRun, g.Name())
	}
	if _, ok := g.Tool.(recallTool); ok {
		return g.Tool.Call(ctx, input)
	}
	if !g.own {
		return r.Call(ctx, g.Name(), input, g.Tool.Call)
	}
	return r.call(ctx, &call{tool: g.Name(), input: input, fn: g.Tool.Call, own: true})
}

// Description adds the schema, if there is one, since the stock agents declare none.
func (g guarded) Description() string {
	if t, ok := g.Tool.(SchemaTool); ok {
		return fmt.Sprintf("%s Input: JSON that fits the schema %s", t.Description(), t.Schema())
	}
	return g.Tool.Description()
}

// named returns the tool of this name, in any letter case, or nil.
func named(all []tools.Tool, name string) tools.Tool {
	for _, tool := range all {
		if tool != nil && strings.EqualFold(tool.Name(), name) {
			return unguarded(tool)
		}
	}
	return nil
}
