package langchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain/internal/render"
)

// A Run is one request in a hand-written model loop. Its tools may be called concurrently.
type Run struct {
	config
	mem    api.Monitor
	parent *Run

	mu      sync.Mutex
	state   api.Run
	ended   bool
	ran     []Action
	held    []api.Verdict
	allowed []api.Verdict // its own actions
	second  bool          // the second attempt has begun
	kept    bool          // the first attempt's text has been streamed, so it must stand
}

// Begin starts a run for words that the user said. Show the model [Run.Prompt], make
// each tool call through [Run.Call], and finish with [Run.End]. See also [SeesAll].
func Begin(ctx context.Context, mem api.Monitor, scope, conversation, words string, opts ...Option) (*Run, error) {
	s, err := newConfig(nil).in(UserSaid(ctx, scope, conversation, words, opts...))
	if err != nil {
		return nil, err
	}
	if s.confirms {
		return nil, fmt.Errorf("%w: ConfirmInChat needs an agent that has the tools; use NewAgent or Protect", api.ErrInvalid)
	}
	return begin(ctx, mem, s, words)
}

func begin(ctx context.Context, mem api.Monitor, s setting, text string) (*Run, error) {
	if mem == nil {
		return nil, errNoMonitor
	}
	r := &Run{config: s.config, mem: mem, parent: s.run}
	if p := r.parent; p != nil {
		if r.approver == nil {
			r.approver = p.approver
		}
		for _, w := range p.watchers {
			if !slices.Contains(r.watchers, w) {
				r.watchers = append(slices.Clip(r.watchers), w)
			}
		}
	}
	var err error
	if r.state, err = mem.Begin(ctx, s.request(mem, text)); err != nil {
		return nil, fmt.Errorf("beginning the run: %w", err)
	}
	return r, nil
}

// request describes a run to the monitor. It spends the user's words.
func (s setting) request(mem api.Monitor, text string) api.Request {
	req := api.Request{
		Scope: s.scope, Conversation: s.conversation, Shared: s.shared,
		Text: text, Channel: s.channelOf(text),
		History: s.history, Recall: s.recall, MinTrust: s.minTrust, Blind: !s.seesAll,
		Once: true, Confirms: s.confirms, Resume: s.resume,
	}
	if !req.Channel.Trust.Taints() {
		if s.mark != nil && s.mark.said && s.mark.spent.Swap(true) {
			req.Channel = api.Channel{}
		} else {
			req.Quoted = s.quoted
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.inputs)) {
		if in := s.inputs[key]; in.Text != "" {
			req.Inputs = append(req.Inputs, in)
		}
	}
	req.Inputs = append(req.Inputs, s.descriptions...)
	if s.local(mem) {
		req.Parent = s.run.current().ID
	} else if s.run != nil {
		req.Blind = true
	}
	return req
}

func (r *Run) current() api.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// Prompt returns the profile, facts, recalled memories and history as text for the model, or "" if there are none.
func (r *Run) Prompt() string {
	state := r.current()
	block := render.Run(state, r.promptSize, r.zone)
	if state.RecallOff {
		block += render.RecallOff
	}
	return block
}

// Context returns a context in which guarded tools, stores and nested agents belong to the run.
func (r *Run) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, frameKey{}, frame{run: r})
}

// See tells the run of other text before the model is shown it. After an error, do not show it.
func (r *Run) See(ctx context.Context, text string, channel api.Channel) error {
	return r.explain(r.mem.See(ctx, r.current().ID, []api.Input{{Text: text, Channel: channel}}))
}

// Follow stores the answer and moves on to the user's next words, for a loop that keeps
// its messages. The run remembers all that it has seen, and Prompt then holds what is
// newly recalled. Of the options, those that describe the request apply.
func (r *Run) Follow(ctx context.Context, answer, words string, opts ...Option) error {
	c := r.config
	c.history, c.quoted, c.inputs = 0, nil, nil
	outer := context.WithValue(ctx, frameKey{}, frame{run: r.parent})
	s, err := c.in(UserSaid(outer, r.scope, r.conversation, words, opts...))
	if err != nil {
		return r.explain(err)
	}
	req := s.request(r.mem, words)
	req.Scope, req.Conversation, req.Parent, req.Follows = r.scope, r.conversation, "", r.current().ID
	if answer != "" {
		_, err = r.mem.Remember(ctx, api.Write{Run: req.Follows, Items: []api.Item{{Text: answer, Role: api.RoleAssistant}}})
		if err != nil {
			return r.explain(err)
		}
	}
	state, err := r.mem.Begin(ctx, req)
	if err != nil {
		return r.explain(fmt.Errorf("beginning the next request: %w", err))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state, r.ran, r.held, r.allowed = state, nil, nil, nil
	return nil
}

// End stores the request and the answer, if there is one, even if ctx is cancelled.
// Later calls do nothing, so it can also be deferred.
func (r *Run) End(ctx context.Context, answer string) error {
	return r.explain(r.end(ctx, api.Ending{Answer: answer}))
}

func (r *Run) end(ctx context.Context, e api.Ending) error {
	r.mu.Lock()
	ended := r.ended
	e.Run, r.ended = r.state.ID, true
	r.mu.Unlock()
	if ended {
		return nil
	}
	ctx, cancel := regardless(ctx)
	defer cancel()
	if err := r.mem.End(ctx, e); err != nil {
		return fmt.Errorf("saving the conversation: %w", err)
	}
	return nil
}

// acting notes, here and in every enclosing run, that an action is about to start.
func (r *Run) acting(a Action) {
	for ; r != nil; r = r.parent {
		r.mu.Lock()
		r.ran = append(r.ran, a)
		r.mu.Unlock()
	}
}

func (r *Run) actions() []Action {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ran)
}

// explain makes an error say which actions had run before it.
func (r *Run) explain(err error) error {
	if err == nil {
		return nil
	}
	ran := r.actions()
	var acted *ActedError
	if len(ran) == 0 || errors.As(err, &acted) && len(acted.Ran) == len(ran) {
		return err
	}
	return &ActedError{Ran: ran, Err: err}
}
