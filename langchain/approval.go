package langchain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
)

// An Approver asks a person about a held call. It returns their decision, with By set,
// or the zero Decision to leave the call pending. The decision's ID is filled in.
// An error leaves the call pending and ends the request.
type Approver func(ctx context.Context, held api.Approval) (api.Decision, error)

// A Held is a call that the gate stopped. Its verdict says why.
type Held struct {
	api.Verdict
	Scope, Conversation string
	// State is Pending, or what the approver decided. It is empty if the call was not
	// queued: it was denied, or declined before, or Superseded.
	State api.ApprovalState
	// Superseded says that untrusted memory misled the model, which then made another call in its place.
	Superseded bool
}

// holding notes a held call, and reports whether this request has queued it before.
func (r *Run) holding(v api.Verdict) (repeated bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	repeated = v.Approval != "" && slices.ContainsFunc(r.held, func(h api.Verdict) bool { return h.Approval == v.Approval })
	r.held = append(r.held, v)
	return repeated
}

func (r *Run) report(h Held) {
	h.Scope, h.Conversation = r.scope, r.conversation
	for _, w := range r.watchers {
		w.tell(h)
	}
}

// refer puts a held call to the approver, and tells the host what came of it.
func (r *Run) refer(ctx context.Context, v api.Verdict) (api.ApprovalState, error) {
	state, err := r.consult(ctx, v.Approval)
	r.report(Held{Verdict: v, State: state})
	if err != nil {
		err = fmt.Errorf("asking for approval of %s: %w", v.Tool, err)
	}
	return state, err
}

func (r *Run) consult(ctx context.Context, id string) (api.ApprovalState, error) {
	if id == "" {
		return "", nil
	}
	if r.approver == nil || ctx.Err() != nil {
		return api.Pending, nil //nolint:nilerr // The call waits; whatever uses ctx next reports it.
	}
	held, err := approval(ctx, r.mem, id)
	if err != nil {
		return api.Pending, err
	}
	if held.State != api.Pending {
		return held.State, nil
	}
	decision, err := r.approver(ctx, held)
	if err != nil || decision == (api.Decision{}) {
		return api.Pending, err
	}
	decision.ID = id
	held, err = r.mem.Decide(ctx, decision)
	if errors.Is(err, api.ErrNotUsable) { // it lapsed, or someone else answered first
		held, err = approval(ctx, r.mem, id)
		if held.State == api.Approved && !decision.Approve {
			return api.Pending, fmt.Errorf("%w: it was declined here and approved elsewhere", api.ErrNotUsable)
		}
	}
	if err != nil {
		return api.Pending, err
	}
	return held.State, nil
}

func approval(ctx context.Context, mem api.Monitor, id string) (api.Approval, error) {
	if id == "" {
		return api.Approval{}, fmt.Errorf("%w: the approval's ID is empty", api.ErrInvalid)
	}
	found, err := mem.Approvals(ctx, api.ApprovalQuery{ID: id})
	if err != nil {
		return api.Approval{}, err
	}
	if len(found) != 1 {
		return api.Approval{}, fmt.Errorf("approval %q: %w", id, api.ErrNotFound)
	}
	return found[0], nil
}

// RunApproved runs an approved call exactly as it was recorded, once, with no model,
// and returns the tool's result. If the tool is not among those given, the approval
// stays unused, as it does if ctx names another scope. An error after the tool has started is an [ActedError].
func RunApproved(ctx context.Context, mem api.Monitor, id string, among ...tools.Tool) (string, error) {
	if mem == nil {
		return "", errNoMonitor
	}
	held, err := approval(ctx, mem, id)
	if err != nil {
		return "", err
	}
	if scope, ok := frameOf(ctx).whose(); ok && scope != held.Scope {
		return "", fmt.Errorf("approval %q of the scope %q: %w", id, scope, api.ErrNotFound)
	}
	tool := named(among, held.Tool)
	if tool == nil {
		return "", fmt.Errorf("%w: approval %s needs the tool %q; pass it to RunApproved", api.ErrNotFound, id, held.Tool)
	}
	if held, err = mem.Claim(ctx, id); err != nil {
		return "", err
	}
	// A model wrote the input, in a run that is gone. To the tool's stores and agents
	// this is therefore a run that their monitor cannot see, in the same scope.
	r := &Run{config: config{scope: held.Scope, conversation: held.Conversation}, parent: frameOf(ctx).run}
	if p := r.parent; p != nil && p.scope == r.scope {
		r.shared = p.shared
	}
	r.acting(Action{Tool: tool.Name(), Input: held.Input, Verdict: held.Verdict})
	result, failure := tool.Call(r.Context(ctx), held.Input)
	ctx, cancel := regardless(ctx)
	defer cancel()
	if err := mem.Finish(ctx, id, failure != nil); err != nil {
		failure = errors.Join(failure, fmt.Errorf("recording the end of %s: %w", held.Tool, err))
	}
	return result, r.explain(failure)
}

// reportWaiting tells the host of a held call that nobody was asked about.
func (r *Run) reportWaiting(v api.Verdict) {
	h := Held{Verdict: v}
	if v.Approval != "" {
		h.State = api.Pending
	}
	r.report(h)
}
