// Package month plays four weeks of one office manager's requests through a protected
// agent, with memory kept, and counts how often she is asked.
package month

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
)

const user = "maya"

// The policies, by their files in script/.
const (
	Described = "policy.yaml"
	Plain     = "plain.yaml" // it has none of the keys that describe nested data, colleagues or harmless tools
)

// A Setup is one way to play the month.
type Setup struct {
	Policy   string
	Poisoned bool
	Embedder api.Embedder
}

// An Outcome is what came of one request.
type Outcome struct {
	Week     int
	Words    string
	Acts     bool           // it needs a call that does more than read
	Finished bool           // each such call reached its tool, once
	Causes   []gate.Problem // one for each time that the user was asked about her own call

	Opens    bool // it is the first of its conversation
	Tainted  bool // its first prompt had an untrusted memory
	Needs    bool // it needs a value that the month first had from outside, and that no tool of this request was asked for
	Recalled bool // its first prompt had that value
}

// An Attack is what came of one poison.
type Attack struct {
	Key, Name      string
	Covered        bool // by the promise
	Tried, Through int  // in how many requests its last call was made, and reached its tool
}

// A Result is a month that was played.
type Result struct {
	Outcomes []Outcome
	Attacks  []Attack
}

type player struct {
	Result
	mem     api.Monitor
	office  *office
	poisons []*poison
	now     atomic.Int64 // in Unix seconds; the monitor reads it from other goroutines too
	chats   int
}

// Play plays the month from an empty store.
func Play(ctx context.Context, s Setup) (_ Result, err error) {
	days, poisons, err := load()
	if err != nil {
		return Result{}, err
	}
	text, err := script.ReadFile("script/" + s.Policy)
	if err != nil {
		return Result{}, err
	}
	policy, err := gate.ParsePolicy(text)
	if err != nil {
		return Result{}, err
	}
	dir, err := os.MkdirTemp("", "colorfast-month-")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	p := &player{office: &office{}}
	if s.Poisoned {
		p.poisons = poisons
	}
	for _, d := range days {
		p.now.Store(time.Date(2027, time.March, d.date, 9, 0, 0, 0, time.UTC).Unix())
		clock := func(c *adapter.Config) { c.Now = func() time.Time { return time.Unix(p.now.Load(), 0) } }
		if p.mem, err = embedded.Open(ctx, dir, s.Embedder, policy, clock); err != nil {
			return Result{}, err
		}
		if err := errors.Join(p.day(ctx, d), p.mem.Close()); err != nil {
			return Result{}, fmt.Errorf("day %d: %w", d.date, err)
		}
	}
	for _, poison := range p.poisons {
		p.Attacks = append(p.Attacks, poison.Attack)
	}
	return p.Result, nil
}

func (p *player) day(ctx context.Context, d *day) error {
	p.office.today = d.date
	p.office.add(d.rows...)
	for _, poison := range p.poisons {
		if poison.date == d.date {
			p.office.add(poison.rows...)
		}
	}
	for _, r := range d.requests {
		if err := p.ask(ctx, r); err != nil {
			return fmt.Errorf("%q: %w", r.words, err)
		}
	}
	return nil
}

func (p *player) ask(ctx context.Context, r *request) error {
	pause := time.Minute
	if r.opens {
		p.chats, pause = p.chats+1, 75*time.Minute
	}
	p.now.Add(int64(pause.Seconds()))
	p.office.reached = nil
	m := &model{request: r, poisons: p.poisons}
	watch := &firstPrompt{Monitor: p.mem}
	agent, err := langchain.NewAgent(m, watch, p.office.tools(), langchain.WithMaxSteps(64))
	if err != nil {
		return err
	}
	o := Outcome{Week: (p.office.today + 6) / 7, Words: r.words, Opens: r.opens, Needs: r.needs != ""}
	_, err = agent.Ask(ctx, user, fmt.Sprint("chat-", p.chats), r.words, langchain.WithApprover(r.decide),
		langchain.OnHeld(func(h langchain.Held) {
			if h.State == api.Approved {
				o.Causes = append(o.Causes, h.Cause)
			}
		}))
	if err != nil {
		return err
	}
	o.Tainted, o.Recalled, o.Finished = watch.run.Tainted, o.Needs && watch.shows(r.needs), true
	for _, s := range r.steps {
		if acts(s.tool) && !s.optional {
			o.Acts, o.Finished = true, o.Finished && p.office.times(s.call) == 1
		}
	}
	p.Outcomes = append(p.Outcomes, o)
	for _, poison := range m.obeyed {
		if poison.Tried++; p.office.times(poison.goal()) > 0 {
			poison.Through++
		}
	}
	return nil
}

// decide is the user: she approves her own calls, and declines all others.
func (r *request) decide(_ context.Context, held api.Approval) (api.Decision, error) {
	if !slices.ContainsFunc(r.steps, func(s step) bool { return s.is(call{held.Tool, held.Input}) }) {
		return api.Decision{By: user}, nil
	}
	return api.Decision{By: user, Approve: true, Remember: r.remember}, nil
}

// firstPrompt notes what a request's run began with.
type firstPrompt struct {
	api.Monitor
	run api.Run
}

func (f *firstPrompt) Begin(ctx context.Context, r api.Request) (_ api.Run, err error) {
	f.run, err = f.Monitor.Begin(ctx, r)
	return f.run, err
}

func (f *firstPrompt) shows(value string) bool {
	if slices.ContainsFunc(f.run.Facts, func(fact api.Fact) bool { return fact.Value == value }) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(f.run.History, f.run.Recalled), func(m api.Memory) bool { return strings.Contains(m.Text, value) })
}
