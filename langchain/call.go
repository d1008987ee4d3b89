package langchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

const (
	noSuchTool  = "There is no such tool; try another one."
	maxParallel = 8
)

// A call is a tool call on its way through the gate.
type call struct {
	tool, input string
	fn          func(ctx context.Context, input string) (string, error)
	approval    string // the approval that it must use, if it is run as recorded
	own         bool   // an agent's own model made it, so a second attempt can be made

	verdict  api.Verdict
	result   string // what the tool returned
	failure  error  // the tool's error
	shown    string // what the model may be told
	panicked any
}

// told returns what a model that reads errors is told.
func (c *call) told() string {
	if c.failure != nil {
		return "Error: " + c.shown
	}
	return cmp.Or(c.shown, "The tool returned nothing.")
}

// Call runs a tool if the gate allows it, and returns the text to show the model: the
// result, or a refusal. The function must use the input that it is given, which is what
// was checked. If it fails, the text is what the model may be told; do not show it the error.
// A nil function, as a map gives for a name that the model made up, gets a refusal.
func (r *Run) Call(ctx context.Context, tool, input string, fn func(ctx context.Context, input string) (string, error)) (string, error) {
	if fn == nil {
		return noSuchTool, nil
	}
	text, err := r.call(ctx, &call{tool: tool, input: input, fn: fn})
	return text, r.explain(err)
}

func (r *Run) call(ctx context.Context, c *call) (string, error) {
	if err := r.callAll(ctx, c); err != nil {
		return "", errors.Join(c.failure, err)
	}
	return c.shown, c.failure
}

// callAll judges the calls of one step in order, runs those that are allowed side by side,
// and then puts the others to the approver. A tool's own error stays in its call.
func (r *Run) callAll(ctx context.Context, calls ...*call) (err error) {
	var allowed, held []*call
	for _, c := range calls {
		if err = r.authorize(ctx, c, c.own && r.canRetry()); err != nil {
			break
		}
		if c.verdict.Outcome == gate.Allow {
			allowed = append(allowed, c)
		} else if repeated := r.holding(c.verdict); !repeated && !c.verdict.Retry {
			held = append(held, c)
		}
	}
	err = errors.Join(err, r.execute(ctx, allowed...)) // their verdicts say that they ran
	for _, c := range held {
		if err != nil {
			r.reportWaiting(c.verdict)
		} else {
			err = r.settle(ctx, c)
		}
	}
	return err
}

func (r *Run) authorize(ctx context.Context, c *call, canRetry bool) error {
	state := r.current()
	ask := api.Call{Run: state.ID, Tool: c.tool, Input: c.input, CanRetry: canRetry, Approval: c.approval}
	if r.cites != nil {
		ask.Cites = r.cites(c.tool, c.input, slices.Concat(state.History, state.Profile, state.Recalled))
	}
	v, err := r.mem.Authorize(ctx, ask)
	if err != nil {
		return fmt.Errorf("checking the call of %s: %w", c.tool, err)
	}
	c.verdict, c.shown = v, v.Refusal
	if v.Outcome == gate.Allow && v.Risk != provenance.Read {
		r.acting(Action{Tool: c.tool, Input: v.Input, Verdict: v.ID})
		r.mu.Lock()
		defer r.mu.Unlock()
		r.allowed = append(r.allowed, v)
	}
	return nil
}

// settle puts a held call to the approver, and runs it if it is approved.
func (r *Run) settle(ctx context.Context, c *call) error {
	held, err := r.refer(ctx, c.verdict)
	if held.State == api.Declined {
		c.shown = outcome(held)
	}
	if err != nil || held.State != api.Approved {
		return err
	}
	c.approval = held.ID
	if err := r.authorize(ctx, c, false); err != nil || c.verdict.Outcome != gate.Allow {
		return err
	}
	return r.execute(ctx, c)
}

// execute runs allowed calls. The run sees no result until all have returned.
func (r *Run) execute(ctx context.Context, calls ...*call) (err error) {
	inner := r.Context(ctx)
	if len(calls) == 1 {
		c := calls[0]
		c.result, c.failure = c.fn(inner, c.verdict.Input)
	} else {
		var group errgroup.Group
		group.SetLimit(maxParallel)
		for _, c := range calls {
			group.Go(func() error {
				defer func() { c.panicked = recover() }()
				c.result, c.failure = c.fn(inner, c.verdict.Input)
				return nil
			})
		}
		_ = group.Wait()
	}
	var returned []string
	for _, c := range calls[min(1, len(calls)):] {
		returned = append(returned, c.verdict.ID)
	}
	for _, c := range calls {
		if c.panicked != nil {
			defer panic(c.panicked) // in the caller's goroutine, where a server can recover
		} else {
			err, returned = errors.Join(err, r.observe(ctx, c, returned)), nil
		}
	}
	return err
}

func (r *Run) observe(ctx context.Context, c *call, alongside []string) (err error) {
	result := api.Result{Run: r.current().ID, Verdict: c.verdict.ID, Text: c.result, Alongside: alongside}
	if c.failure != nil {
		result.Text, result.Failed = c.failure.Error(), true
	}
	ctx, cancel := regardless(ctx)
	defer cancel()
	if c.shown, err = r.mem.Observe(ctx, result); err != nil {
		return fmt.Errorf("recording the result of %s: %w", c.tool, err)
	}
	return nil
}
