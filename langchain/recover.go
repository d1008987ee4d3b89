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
)

// A retry is the error with which a tool ends an attempt that untrusted memory misled.
type retry struct{ verdict api.Verdict }

func (*retry) Error() string { return "the attempt was abandoned" }

// canRetry reports whether the request could still be started again with nothing done twice.
func (r *Run) canRetry() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.noRetry && r.parent == nil && len(r.ran) == 0 &&
		!slices.ContainsFunc(r.held, func(h api.Verdict) bool { return h.Outcome == gate.Ask })
}

// recovering makes an attempt and, if a verdict says so, a second without the untrusted
// memories. The note, if any, tells the user what became of the first attempt's call.
func (r *Run) recovering(ctx context.Context, among []tools.Tool, attempt func() error) (note string, err error) {
	var first *retry
	if err = attempt(); !errors.As(err, &first) {
		return "", err
	}
	v := first.verdict
	state, err := r.mem.Retry(ctx, r.current().ID)
	if err != nil {
		err = fmt.Errorf("trying again without untrusted memories: %w", err)
	} else {
		r.mu.Lock()
		r.state = state
		r.mu.Unlock()
		err = attempt()
	}
	if r.supersedes(v) {
		r.report(Held{Verdict: v, Superseded: true})
		return "", err
	}

	lasting, cancel := regardless(ctx)
	defer cancel()
	held, holdErr := r.mem.Hold(lasting, v.ID)
	v.Approval = held.ID
	if holdErr != nil {
		err = errors.Join(err, fmt.Errorf("queueing the call of %s: %w", v.Tool, holdErr))
	}
	if err != nil {
		r.report(Held{Verdict: v, State: held.State})
		return "", err
	}
	// The notes hold no argument and no result: the run is clean now, and they are not.
	switch state, err := r.refer(ctx, v); {
	case err != nil:
		return "", err
	case state == api.Approved:
		_, err := RunApproved(r.Context(ctx), r.mem, held.ID, among...)
		return fmt.Sprintf("Update: a call to %s was approved and has now been carried out.", v.Tool), err
	case state == api.Pending:
		return fmt.Sprintf("A call to %s, based on untrusted memory, is waiting for approval.", v.Tool), nil
	}
	return "", nil
}

// supersedes reports whether the second attempt ran the tool of v, or had its own call of it held.
func (r *Run) supersedes(v api.Verdict) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.ran, func(a Action) bool { return strings.EqualFold(a.Tool, v.Tool) }) ||
		slices.ContainsFunc(r.held, func(h api.Verdict) bool {
			return !h.Retry && h.Outcome == gate.Ask && strings.EqualFold(h.Tool, v.Tool)
		})
}
