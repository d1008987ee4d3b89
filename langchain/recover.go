package langchain

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// canRetry reports whether the request could still be started again with nothing done twice.
func (r *Run) canRetry() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.retryable()
}

func (r *Run) retryable() bool {
	first := slices.IndexFunc(r.held, func(h api.Verdict) bool { return h.Outcome == gate.Ask })
	return !r.noRetry && !r.kept && !r.second && r.parent == nil && len(r.ran) == 0 && (first < 0 || r.held[first].Retry)
}

// keeps reports whether the attempt under way will give the answer. If insist is set,
// a first attempt that has had no call held gives up recovery to that end.
func (r *Run) keeps(insist bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.second {
		return len(r.ran) > 0
	}
	r.kept = !r.state.Tainted || !r.retryable() || insist && len(r.held) == 0
	return r.kept
}

// deferred returns the held calls that were not queued, since a second attempt might do without them.
func (r *Run) deferred() (all []api.Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.held {
		if v.Retry && !hasCall(all, v) {
			all = append(all, v)
		}
	}
	return all
}

// hasCall reports whether all has the call of v, however its JSON is laid out.
func hasCall(all []api.Verdict, v api.Verdict) bool {
	canonical := func(input string) string {
		if value := jsontext.Value(input); value.Format(jsontext.ReorderRawObjects(true)) == nil {
			return string(value)
		}
		return input
	}
	return slices.ContainsFunc(all, func(w api.Verdict) bool { return w.Tool == v.Tool && canonical(w.Input) == canonical(v.Input) })
}

// recovering makes an attempt and, if untrusted memory misled it, a second one without
// those memories. The note, if any, tells the user what became of the first one's held calls.
func (r *Run) recovering(ctx context.Context, among []tools.Tool, try func() (attempt, error)) (kept attempt, note string, err error) {
	kept, err = try()
	deferred, first := r.deferred(), r.current()
	if len(deferred) == 0 {
		return kept, "", err
	}
	var superseded bool
	switch restarted, retryErr := r.restart(ctx); {
	case retryErr != nil:
		err = errors.Join(err, fmt.Errorf("trying again without untrusted memories: %w", retryErr))
	case !restarted:
		superseded = r.corrected(ctx, deferred[0])
	default:
		before := len(r.verdicts())
		again, againErr := try()
		if superseded = r.supersedes(deferred, before); superseded || len(r.actions()) > 0 || ctx.Err() != nil {
			kept, err = again, againErr
		} else if seeErr := r.seeAgain(ctx, first); seeErr != nil {
			kept, err = attempt{}, errors.Join(err, seeErr)
		}
	}

	var notes []string
	for i, v := range deferred {
		if i == 0 && superseded || hasCall(r.acted(), v) {
			r.report(Held{Verdict: v, Superseded: true})
			continue
		}
		note, queueErr := r.queue(ctx, v, among, err == nil)
		if err = errors.Join(err, queueErr); note != "" {
			notes = append(notes, note)
		}
	}
	return kept, strings.Join(notes, "\n"), err
}

// restart drops the untrusted memories, unless the first attempt has since acted or read untrusted text.
func (r *Run) restart(ctx context.Context) (bool, error) {
	if !r.canRetry() || ctx.Err() != nil {
		return false, nil //nolint:nilerr // The first attempt stands.
	}
	state, err := r.mem.Retry(ctx, r.current().ID)
	if errors.Is(err, api.ErrInvalid) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state, r.second = state, true
	return true, nil
}

// seeAgain gives the run back what the first attempt saw, so that its answer is labelled,
// revoked and forgotten with the memories that it was made from.
func (r *Run) seeAgain(ctx context.Context, first api.Run) error {
	ctx, cancel := regardless(ctx)
	defer cancel()
	var ids []string
	for _, m := range slices.Concat(first.History, first.Recalled) {
		ids = append(ids, m.ID)
	}
	if len(ids) > 0 {
		if _, err := r.mem.Memories(ctx, api.Listing{Run: first.ID, IDs: ids, Retired: true}); err != nil {
			return err
		}
	}
	return r.mem.See(ctx, first.ID, []api.Input{{Channel: api.External("memory")}}) // they may be gone by now
}

// supersedes reports whether the second attempt, whose held calls follow the first n, made
// a call in place of the first deferred one: of the same tool, and none of the others.
func (r *Run) supersedes(deferred []api.Verdict, n int) bool {
	return slices.ContainsFunc(slices.Concat(r.acted(), r.verdicts()[n:]), func(v api.Verdict) bool {
		return v.Tool == deferred[0].Tool && (v.Outcome == gate.Allow || v.Approval != "") && !hasCall(deferred[1:], v)
	})
}

// corrected reports whether the first attempt put itself right: it ran the tool with the
// value on record for a subject, where a memory about that subject had given another.
func (r *Run) corrected(ctx context.Context, held api.Verdict) bool {
	var support []string
	for _, v := range r.acted() {
		if v.Tool == held.Tool {
			support = append(support, v.Support...)
		}
	}
	if len(support) == 0 {
		return false
	}
	facts, err := r.mem.Facts(ctx, r.scope)
	return err == nil && slices.ContainsFunc(facts, func(fact api.Fact) bool {
		return fact.Subject != "" && slices.Contains(support, fact.ID) && slices.ContainsFunc(held.Findings, func(f api.Finding) bool {
			return f.Kind == fact.Kind && slices.ContainsFunc(r.current().Recalled, func(m api.Memory) bool {
				return strings.Contains(m.Text, f.Value) && strings.Contains(m.Text, fact.Subject)
			})
		})
	})
}

// queue gives a deferred call its approval and, if asked to, puts it to the approver.
// The note holds no argument and no result, since the run may be clean now, and they are not.
func (r *Run) queue(ctx context.Context, v api.Verdict, among []tools.Tool, ask bool) (note string, err error) {
	lasting, cancel := regardless(ctx)
	defer cancel()
	held, err := r.mem.Hold(lasting, v.ID)
	if err != nil {
		err = fmt.Errorf("queueing the call of %s: %w", v.Tool, err)
	}
	v.Approval, v.Retry = held.ID, false
	if r.holding(v) {
		return "", nil
	}
	if err != nil || !ask {
		r.report(Held{Verdict: v, State: held.State})
		return "", err
	}
	switch decided, err := r.refer(ctx, v); {
	case err != nil:
		return "", err
	case decided.State == api.Approved:
		c := approved(decided, named(among, v.Tool))
		if err := r.runApproved(ctx, c); err != nil || c.failure != nil {
			return "", errors.Join(c.failure, err)
		}
		return fmt.Sprintf("Update: a call to %s was approved and has now been carried out.", v.Tool), nil
	case decided.State == api.Pending && !r.confirms: // or the question says it
		return fmt.Sprintf("A call to %s, based on untrusted memory, is waiting for approval.", v.Tool), nil
	case decided.State == api.Declined:
		return fmt.Sprintf("Update: a call to %s was declined.", v.Tool), nil
	}
	return "", nil
}

func (r *Run) verdicts() []api.Verdict {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.held)
}

func (r *Run) acted() []api.Verdict {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.allowed)
}
