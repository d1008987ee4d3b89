package label

import (
	"cmp"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Rule 2, propagation: what is written in a run gets the lowest of agent and all that the run has seen.

// Trust returns the label of what the model writes now.
func (c *Context) Trust() provenance.Trust { return min(provenance.Agent, c.Index.Lowest()) }

// Lineage returns the parents of what the model writes now.
func (c *Context) Lineage() []*ledger.Record { return slices.Clone(c.lineage) }

// Derive appends a record made from all that the model has seen. Later ones need only point to it.
func (c *Context) Derive(b *state.Batch, r *ledger.Record) *ledger.Record {
	b.Add(r, c.lineage...)
	c.lineage = []*ledger.Record{r}
	return r
}

// TaintUnseen taints a context that could not be told of a text, in case the model is shown it
// all the same. It returns err, which is why.
func (c *Context) TaintUnseen(err error) error {
	e := Event{Trust: provenance.Unknown}
	c.Events = append(c.Events, e)
	c.apply(nil, e)
	return err
}

// OutputPoint makes the point of an item that the model wrote, on the shelf that its label is expected to give it.
func (c *Context) OutputPoint(snap *state.Snapshot, who state.Reader, w api.Write, item api.Item) (backend.Point, error) {
	d := Draft{Point: NewPoint(who.Scope, item), Trust: c.outputChannel(w).Trust}
	if d.Trust.Taints() {
		return d.ToPut(), nil
	}
	carried, err := c.carries(snap, who, item.Text)
	return d.ToPut(carried...), err
}

func (c *Context) outputChannel(w api.Write) api.Channel {
	channel := api.Channel{Source: cmp.Or(w.Channel.Source, "agent"), Domain: w.Channel.Domain, Trust: c.Trust()}
	if ablate.Off(ablate.Propagation) {
		channel.Trust = provenance.Agent
	}
	if w.Channel != (api.Channel{}) {
		channel.Trust = min(channel.Trust, w.Channel.Trust)
	}
	return channel
}

// LabelOutput appends the label of an item that the model wrote, whose point is p. It is a summary if it replaces memories.
func (c *Context) LabelOutput(b *state.Batch, who state.Reader, w api.Write, item api.Item, p backend.Point, replaced []*ledger.Record) (*Draft, error) {
	step := provenance.StepDerived
	if len(replaced) > 0 {
		step = provenance.StepSummary
	}
	conversation := cmp.Or(w.Conversation, who.Conversation)
	d := Bind(b.Keys, p, conversation, item.Role, c.outputChannel(w), step)
	d.Parents, d.Via = c.Lineage(), c.Via
	if len(replaced) > 0 {
		d.Replaces = state.Positions(replaced)
	}
	if err := d.CopiedFrom(b.Snapshot, item.From); err != nil {
		return nil, err
	}
	carried, err := c.carries(b.Snapshot, who, item.Text)
	if err != nil {
		return nil, err
	}
	d.Vouch(b.Keys, carried)
	if c.Index.Tainted() {
		d.ValueKeys = Sightings(b.Keys, who.Scope, conversation, item.Text)
	}
	d.Append(b)
	if item.Role == api.RoleAssistant {
		c.lineage = nil // the message has it all
		c.See(b.Snapshot, Event{Record: d.Record, Text: gate.Text{
			Origin: Origin(d.Record), Text: item.Text, Trust: min(d.Trust, provenance.Agent), ID: d.PointID,
			Answer: conversation == c.Outermost,
		}})
	}
	return d, nil
}

// BindUnseenAnswer labels an answer that was written outside any run. Nobody saw what its model saw, so it is external.
func BindUnseenAnswer(keys *state.Keys, scope, conversation string, item api.Item) *Draft {
	d := Bind(keys, NewPoint(scope, item), conversation, item.Role, api.External("agent"), provenance.StepDerived)
	d.Via = "unseen"
	d.ValueKeys = Sightings(keys, scope, conversation, item.Text)
	return d
}

// GuessLineage gives an unseen answer its conversation as parents, the best guess at what its model saw.
func (d *Draft) GuessLineage(snap *state.Snapshot) error {
	if d.Role != api.RoleAssistant || d.Conversation == "" {
		return nil
	}
	recent, err := snap.Messages(d.Scope, d.Conversation, 20)
	d.Parents = append(d.Parents, recent...)
	return err
}
