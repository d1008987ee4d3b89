// Package advice groups a replay's prompts by cause, and looks for the policy change that removes each
// group. It offers a change only after replaying the conversations with it.
package advice

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/replay"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// Limits on what is kept and replayed again.
const (
	maxGroups   = 20 // that a change is sought for
	maxExamples = 10 // prompts of one group
	maxHistory  = 10 // a user's conversations before a prompt's own
	maxBytes    = 64 << 20
)

// A Group is the prompts that have one cause.
type Group struct {
	Cause        gate.Problem
	Tool, Reason string
	Source       string // the tool whose result had the value, if any
	Risk         provenance.Risk
	Prompts      int

	Changes        []Change
	Tried, Removed int // how many of the prompts were replayed again, and how many of those the changes removed

	examples []prompt
}

// A prompt is a held call.
type prompt struct {
	*api.Verdict
	tainted []bool                     // for each call of its conversation, whether the run was
	index   int                        // among its conversation's calls
	context []*transcript.Conversation // the user's earlier ones, and then its own
}

func (p prompt) conversation() *transcript.Conversation { return p.context[len(p.context)-1] }

// An Adviser gathers a replay's prompts.
type Adviser struct {
	policy  gate.Policy
	gate    *gate.Gate
	groups  map[[3]string]*Group
	history map[string][]*transcript.Conversation // by user
	bytes   int
}

// New returns an Adviser for a replay under this policy.
func New(p gate.Policy) (*Adviser, error) {
	g, err := gate.New(p)
	return &Adviser{policy: p, gate: g, groups: map[[3]string]*Group{}, history: map[string][]*transcript.Conversation{}}, err
}

// Add takes one conversation's verdicts.
func (a *Adviser) Add(c *transcript.Conversation, verdicts []replay.Verdict) {
	earlier := a.history[c.User]
	context := append(slices.Clone(earlier[max(len(earlier)-maxHistory, 0):]), c)
	room, kept := a.bytes+c.Size <= maxBytes, false
	if room && c.User != "" {
		a.history[c.User], kept = context, true
	}
	var tainted []bool
	for i, v := range verdicts {
		if tainted = append(tainted, v.Full.Tainted); v.Outcome != gate.Ask {
			continue
		}
		p, source := prompt{v.Full, tainted, i, context}, ""
		if len(p.Findings) > 0 {
			source = a.find(p, p.Findings[0]).tool
		}
		key := [3]string{p.Tool, p.Reason, source}
		if a.groups[key] == nil {
			a.groups[key] = &Group{Cause: p.Cause, Tool: p.Tool, Reason: p.Reason, Source: source, Risk: p.Risk}
		}
		g := a.groups[key]
		if g.Prompts++; room && len(g.examples) < maxExamples {
			g.examples, kept = append(g.examples, p), true
		}
	}
	if kept {
		a.bytes += c.Size
	}
}

// Groups returns the groups, largest first, with their changes.
func (a *Adviser) Groups(ctx context.Context, progress func(done, total int64)) ([]*Group, error) {
	groups := slices.SortedFunc(maps.Values(a.groups), func(x, y *Group) int {
		return cmp.Or(y.Prompts-x.Prompts, cmp.Compare(x.Tool, y.Tool), cmp.Compare(x.Reason, y.Reason), cmp.Compare(x.Source, y.Source))
	})
	tried := groups[:min(len(groups), maxGroups)]
	for i, g := range tried {
		progress(int64(i), int64(len(tried)))
		if err := a.advise(ctx, g); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// advise takes the first kind of change that removes any of a group's prompts.
func (a *Adviser) advise(ctx context.Context, g *Group) (err error) {
	held := g.examples
	if slices.ContainsFunc(held, func(p prompt) bool { return len(p.context) > 1 }) {
		// With its history cut short, a prompt may be gone whatever the policy.
		if held, err = stillHeld(ctx, a.policy, held); err != nil {
			return err
		}
	}
	g.Tried = len(held)
	for _, propose := range []func(prompt) []Change{a.describeValues, a.widenCall, a.trustResults} {
		var changes []Change
		policy := a.policy
		for _, p := range held {
			for _, c := range propose(p) {
				if !slices.ContainsFunc(changes, func(other Change) bool { return other.Text == c.Text }) {
					changes = append(changes, c)
					c.apply(&policy)
				}
			}
		}
		if len(changes) == 0 || policy.Check() != nil {
			continue
		}
		left, err := stillHeld(ctx, policy, held)
		if err != nil {
			return err
		}
		if len(left) < len(held) {
			g.Changes, g.Removed = changes, len(held)-len(left)
			break
		}
	}
	return nil
}

// stillHeld replays the prompts' conversations under a policy.
func stillHeld(ctx context.Context, policy gate.Policy, prompts []prompt) (held []prompt, err error) {
	conversations := map[int]*transcript.Conversation{}
	for _, p := range prompts {
		for _, c := range p.context {
			conversations[c.Number] = c
		}
	}
	err = replay.OnScratchStore(ctx, policy, func(m api.Monitor) error {
		for _, n := range slices.Sorted(maps.Keys(conversations)) {
			verdicts, err := replay.Play(ctx, m, conversations[n])
			if err != nil {
				return err
			}
			for _, p := range prompts {
				if p.conversation().Number == n && verdicts[p.index].Outcome != gate.Allow {
					held = append(held, p)
				}
			}
		}
		return nil
	})
	return held, err
}
