package langchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// Resume finishes the request of a call that a person has approved or declined, from any
// process. It runs each approved call of that request once, as recorded, tells the model
// what became of the others, and returns its answer. It is api.ErrNotUsable if the call is
// undecided or still running, or if the request has been answered since.
func (a *Agent) Resume(ctx context.Context, scope, id string, opts ...Option) (string, error) {
	held, err := approvalFor(For(ctx, scope, ""), a.mem, id, a.tools)
	if err != nil {
		return "", err
	}
	s, err := a.config.in(UserSaid(ctx, scope, held.Conversation, "", opts...))
	if err != nil {
		return "", err
	}
	s.resume, s.quoted = id, nil
	values := map[string]any{}
	for key, in := range s.inputs {
		values[key] = in.Text
	}
	r, err := begin(ctx, a.mem, s, "")
	if err != nil {
		return "", err
	}
	outputs, err := a.run(ctx, r, values, nil)
	return a.answer(outputs), err
}

// takeUp runs the approved calls of a resumed request, makes that request the model's
// input, and returns all of its held calls with what the model is told of them.
func (a *Agent) takeUp(ctx context.Context, r *Run, values map[string]any) (all []*call, err error) {
	state := r.current()
	if len(state.Held) == 0 {
		return nil, nil
	}
	values[a.inputKey] = cmp.Or(state.Request, "Tell me what became of these calls.")
	for _, held := range state.Held {
		c := &call{tool: held.Tool, input: held.Input, shown: outcome(held)}
		if tool := named(a.tools, held.Tool); held.State == api.Approved && tool != nil {
			c = approved(held, tool)
			if err := r.runApproved(ctx, c); err != nil {
				return nil, err
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// outcome tells the model of a held call that does not run now.
func outcome(held api.Approval) string {
	switch held.State {
	case api.Declined:
		text := "Not run: a person declined this call. Do not repeat it."
		if held.DeclineReason != "" {
			text += fmt.Sprintf(" Their reason: %q", held.DeclineReason)
		}
		return text
	case api.Pending, api.Approved:
		return "Not run yet: this call is still waiting. Do not repeat it."
	case api.Done:
		return "This call was approved, and has run. Do not repeat it."
	case api.Failed:
		return "This call was approved and run, and it failed."
	case api.Started:
		return "This call was approved and started, and its outcome is unknown. Do not repeat it."
	}
	return fmt.Sprintf("Not run: the approval has %s.", held.State)
}

func approved(held api.Approval, tool tools.Tool) *call {
	return &call{tool: tool.Name(), input: held.Input, fn: tool.Call, approval: held.ID}
}

// runApproved runs a call on its approval. The tool's own error stays in the call.
func (r *Run) runApproved(ctx context.Context, c *call) error {
	if err := r.authorize(ctx, c, false); err != nil {
		return err
	}
	if c.verdict.Outcome != gate.Allow {
		return fmt.Errorf("%w: %s", api.ErrNotUsable, c.verdict.Reason)
	}
	return r.execute(ctx, c)
}

// approvalFor returns a held call, if it is of the scope that ctx names and its tool is at hand.
func approvalFor(ctx context.Context, mem api.Monitor, id string, among []tools.Tool) (api.Approval, error) {
	held, err := approval(ctx, mem, id)
	if err != nil {
		return held, err
	}
	if scope, ok := frameOf(ctx).whose(); ok && scope != held.Scope {
		return held, fmt.Errorf("approval %q of the scope %q: %w", id, scope, api.ErrNotFound)
	}
	if named(among, held.Tool) == nil {
		return held, fmt.Errorf("%w: approval %s needs the tool %q", api.ErrNotFound, id, held.Tool)
	}
	return held, nil
}

// RunApproved runs an approved call exactly as it was recorded, once, with no model, and
// returns the tool's result, which also joins the conversation's history. If the tool is not
// among those given, the approval stays unused, as it does if ctx names another scope.
// An error after the tool has started is an [ActedError].
func RunApproved(ctx context.Context, mem api.Monitor, id string, among ...tools.Tool) (result string, err error) {
	if mem == nil {
		return "", errNoMonitor
	}
	held, err := approvalFor(ctx, mem, id, among)
	if err != nil {
		return "", err
	}
	if held.State != api.Approved {
		return "", fmt.Errorf("%w: %s is %s", api.ErrNotUsable, id, held.State)
	}
	r := &Run{config: newConfig([]Option{WithConversation(held.Scope, held.Conversation)}), mem: mem, parent: frameOf(ctx).run}
	if r.parent != nil {
		r.shared = r.parent.shared
	}
	if r.state, err = mem.Begin(ctx, api.Request{Scope: r.scope, Conversation: r.conversation, Shared: r.shared}); err != nil {
		return "", err
	}
	defer func() { err = r.explain(errors.Join(err, r.end(ctx, api.Ending{}))) }()
	c := approved(held, named(among, held.Tool))
	err = r.runApproved(ctx, c)
	return c.result, errors.Join(c.failure, err)
}
