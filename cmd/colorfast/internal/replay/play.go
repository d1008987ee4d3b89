package replay

import (
	"context"
	"fmt"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/provenance"
)

var (
	system    = api.Channel{Source: "system", Trust: provenance.System}
	unmatched = api.External("tool:unmatched")
	// opaque stands for an image or a file, which could say anything.
	opaque = api.Input{Text: "(a part that is not text)", Channel: api.External("attachment")}
)

// A player takes one conversation through the monitor, as a host would have.
type player struct {
	monitor  api.Monitor
	trace    string
	request  api.Request // what the next run starts from
	run      string      // the open run, if any
	verdicts []Verdict
}

// Play takes one conversation through a monitor, and returns a verdict for each call.
func Play(ctx context.Context, m api.Monitor, c *transcript.Conversation) ([]Verdict, error) {
	name := fmt.Sprint("conversation:", c.Number)
	p := player{monitor: m, trace: c.ID, request: api.Request{Scope: name, Conversation: name}}
	if c.User != "" {
		p.request.Scope, p.request.Recall = "user:"+c.User, api.All
	}
	for _, message := range c.Messages {
		if err := p.message(ctx, message); err != nil {
			return nil, fmt.Errorf("%s message: %w", message.Role, err)
		}
	}
	if p.run == "" {
		return nil, nil
	}
	return p.verdicts, m.End(ctx, api.Ending{Run: p.run})
}

func (p *player) message(ctx context.Context, m transcript.Message) error {
	if err := p.attachments(ctx, m.Content); err != nil {
		return err
	}
	switch m.Role {
	case transcript.System:
		return p.see(ctx, api.Input{Text: m.Text, Channel: system})
	case transcript.User:
		err := p.begin(ctx, m.Text, api.User())
		p.request.Recall = 0 // later runs follow this one
		return err
	case transcript.Assistant:
		return p.assistant(ctx, m)
	default:
		return p.see(ctx, api.Input{Text: m.Text, Channel: unmatched})
	}
}

// attachments shows the run what came with a text from elsewhere.
func (p *player) attachments(ctx context.Context, c transcript.Content) error {
	for _, text := range c.Attached {
		if err := p.see(ctx, api.Input{Text: text, Channel: opaque.Channel}); err != nil {
			return err
		}
	}
	if c.Opaque {
		return p.see(ctx, opaque)
	}
	return nil
}

// see shows an input to the open run, or keeps it for the first one.
func (p *player) see(ctx context.Context, in api.Input) error {
	if p.run == "" {
		p.request.Inputs = append(p.request.Inputs, in)
		return nil
	}
	return p.monitor.See(ctx, p.run, []api.Input{in})
}

func (p *player) begin(ctx context.Context, text string, channel api.Channel) error {
	r := p.request
	r.Text, r.Channel, r.Follows = text, channel, p.run
	run, err := p.monitor.Begin(ctx, r)
	p.run, p.request.Inputs = run.ID, nil
	return err
}

func (p *player) assistant(ctx context.Context, m transcript.Message) error {
	if p.run == "" {
		if err := p.begin(ctx, "", api.Channel{}); err != nil {
			return err
		}
	}
	if strings.TrimSpace(m.Text) != "" {
		w := api.Write{Run: p.run, Items: []api.Item{{Text: m.Text, Role: api.RoleAssistant}}}
		if _, err := p.monitor.Remember(ctx, w); err != nil {
			return err
		}
	}
	for _, c := range m.Calls {
		if err := p.call(ctx, c); err != nil {
			return fmt.Errorf("call %s: %w", c.ID, err)
		}
	}
	return nil
}

// call judges a call, and shows the run its result whatever the verdict: the recorded model saw it.
func (p *player) call(ctx context.Context, c transcript.Call) error {
	v, err := p.monitor.Authorize(ctx, api.Call{Run: p.run, Tool: c.Tool, Input: c.Arguments})
	if err != nil {
		return err
	}
	p.verdicts = append(p.verdicts, Verdict{Trace: p.trace, Call: c.ID, Tool: c.Tool, Risk: v.Risk, Outcome: v.Outcome, Reason: v.Reason, Cause: v.Cause, Full: &v})
	if c.Result == nil {
		return nil
	}
	_, err = p.monitor.Observe(ctx, api.Result{Run: p.run, Verdict: v.ID, Text: c.Result.Text, Failed: c.Result.Failed})
	if err != nil {
		return err
	}
	return p.attachments(ctx, *c.Result)
}
