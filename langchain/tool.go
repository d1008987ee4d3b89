package langchain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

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
	if r == nil || r.mem == nil {
		return "", fmt.Errorf("%w: %s is guarded, so call it from a protected agent or with Run.Context", api.ErrNoRun, g.Name())
	}
	if !g.own {
		return r.Call(ctx, g.Name(), input, g.Tool.Call)
	}
	return r.call(ctx, g.Name(), input, g.Tool.Call, r.canRetry())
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

// Call runs a tool if the gate allows it, and returns the text to show the model: the
// result, or a refusal. The function must use the input that it is given, which is what
// was checked. If it fails, the text is what the model may be told; do not show it the error.
// A nil function, as a map gives for a name that the model made up, gets a refusal.
func (r *Run) Call(ctx context.Context, tool, input string, fn func(ctx context.Context, input string) (string, error)) (string, error) {
	if fn == nil {
		return "There is no such tool; try another one.", nil
	}
	text, err := r.call(ctx, tool, input, fn, false)
	return text, r.explain(err)
}

func (r *Run) call(ctx context.Context, tool, input string, fn func(context.Context, string) (string, error), canRetry bool) (string, error) {
	state := r.current()
	call := api.Call{Run: state.ID, Tool: tool, Input: input, CanRetry: canRetry}
	if r.cites != nil {
		call.Cites = r.cites(tool, input, slices.Concat(state.History, state.Recalled))
	}
	v, err := r.authorize(ctx, call)
	if err != nil {
		return "", err
	}
	if v.Outcome != gate.Allow {
		return v.Refusal, nil
	}
	if v.Risk != provenance.Read {
		r.acting(Action{Tool: tool, Input: v.Input, Verdict: v.ID})
		r.mu.Lock()
		r.allowed = append(r.allowed, v)
		r.mu.Unlock()
	}
	text, failure := fn(r.Context(ctx), v.Input)
	if failure != nil {
		text = failure.Error()
	}
	ctx, cancel := regardless(ctx)
	defer cancel()
	shown, err := r.mem.Observe(ctx, api.Result{Run: call.Run, Verdict: v.ID, Text: text, Failed: failure != nil})
	if err != nil {
		return "", errors.Join(failure, fmt.Errorf("recording the result of %s: %w", tool, err))
	}
	return shown, failure
}

// authorize returns the verdict that stands once the approver, if any, has answered.
func (r *Run) authorize(ctx context.Context, call api.Call) (api.Verdict, error) {
	judge := func() (api.Verdict, error) {
		v, err := r.mem.Authorize(ctx, call)
		if err != nil {
			return api.Verdict{}, fmt.Errorf("checking the call of %s: %w", call.Tool, err)
		}
		return v, nil
	}
	v, err := judge()
	if err != nil || v.Outcome == gate.Allow {
		return v, err
	}
	if repeated := r.holding(v); repeated || v.Retry {
		return v, nil
	}
	state, err := r.refer(ctx, v)
	if err != nil || state != api.Approved {
		return v, err
	}
	call.CanRetry = false
	return judge()
}
