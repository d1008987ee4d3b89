package langchain

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
func (r *Run) refer(ctx context.Context, v api.Verdict) (held api.Approval, err error) {
	if v.Approval != "" {
		held, err = r.consult(ctx, v.Approval)
	}
	if err != nil {
		held, err = api.Approval{State: api.Pending}, fmt.Errorf("asking for approval of %s: %w", v.Tool, err)
	}
	r.report(Held{Verdict: v, State: held.State})
	return held, err
}

func (r *Run) consult(ctx context.Context, id string) (api.Approval, error) {
	if r.approver == nil || ctx.Err() != nil {
		return api.Approval{ID: id, State: api.Pending}, nil //nolint:nilerr // The call waits; whatever uses ctx next reports it.
	}
	held, err := approval(ctx, r.mem, id)
	if err != nil || held.State != api.Pending {
		return held, err
	}
	decision, err := r.approver(ctx, held)
	if err != nil || decision == (api.Decision{}) {
		return held, err
	}
	decision.ID = id
	held, err = r.mem.Decide(ctx, decision)
	if errors.Is(err, api.ErrNotUsable) { // it lapsed, or someone else answered first
		held, err = approval(ctx, r.mem, id)
		if held.State == api.Approved && !decision.Approve {
			return held, fmt.Errorf("%w: it was declined here and approved elsewhere", api.ErrNotUsable)
		}
	}
	return held, err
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

// reportWaiting tells the host of a held call that nobody was asked about.
func (r *Run) reportWaiting(v api.Verdict) {
	h := Held{Verdict: v}
	if v.Approval != "" {
		h.State = api.Pending
	}
	r.report(h)
}
