package label

import (
	"cmp"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Rule 1, binding: the host names the channel, for exact bytes. Nothing in a text sets or raises
// its label, and a copy keeps the lower one.

// OriginOf returns the origin of a text that came to a reader on a channel.
func OriginOf(who state.Reader, c api.Channel, step provenance.Step) state.Origin {
	return state.Origin{Scope: who.Scope, Conversation: who.Conversation, Source: cmp.Or(c.Source, c.Trust.String()), Domain: c.Domain, Step: step}
}

// NewSource starts the record of a text that a run sees and that is no memory.
func NewSource(keys *state.Keys, who state.Reader, c api.Channel, step provenance.Step) *ledger.Record {
	return keys.NewSource(OriginOf(who, c, step), c.Trust)
}

// Bind labels a point with the channel that it came on. Only a message, which has a role, has a conversation.
func Bind(keys *state.Keys, p backend.Point, conversation string, role api.Role, c api.Channel, step provenance.Step) *Draft {
	p.Message = role != ""
	if !p.Message {
		conversation = ""
	}
	return &Draft{Trust: c.Trust, Point: p, Memory: state.Memory{
		Origin:  OriginOf(state.Reader{Scope: p.Scope, Conversation: conversation}, c, step),
		PointID: p.ID, Role: role, ContentDigest: keys.Content(p.Text, p.Metadata),
	}}
}

// SeeInput shows the model a text on the channel that the host names.
func (c *Context) SeeInput(snap *state.Snapshot, who state.Reader, in api.Input) {
	c.SeeText(snap, who, Event{
		Record: NewSource(snap.Keys, who, in.Channel, provenance.StepInput),
		Text:   gate.Text{Text: gate.Prose(in.Text), Trust: in.Channel.Trust},
	})
}

// CopiedFrom lowers a draft's trust to that of the memories with these IDs.
func (d *Draft) CopiedFrom(snap *state.Snapshot, ids []string) error {
	who := state.Reader{Scope: d.Scope}
	for _, id := range ids {
		switch s, err := snap.Point(id); {
		case err != nil:
			return err
		case s.Record != nil && s.Erased && d.Role == api.RoleAssistant:
			return fmt.Errorf("%w: the answer was made from a memory that has since been forgotten", api.ErrNotFound)
		case s.Record == nil || s.Erased:
			d.Trust = provenance.Unknown
		case who.Believes(s.Record) && Intact(snap.Keys, s.Record, &d.Point):
			d.copyOf(s.Record, s.Trust)
		default:
			d.copyOf(s.Record, min(s.Trust, provenance.External))
		}
	}
	return nil
}

// FindOriginal lowers a draft's trust to that of an earlier memory with the same text that cannot vouch.
func (d *Draft) FindOriginal(snap *state.Snapshot) error {
	// A user may type what the agent once said. A document with that text is a copy.
	if !d.Trust.Vouches() || d.Role == api.RoleUser {
		return nil
	}
	original, err := snap.FirstEver(snap.Keys.Text(d.Scope, d.Point.Text), func(*ledger.Record) bool { return true })
	if original != nil {
		d.copyOf(original, original.Trust)
	}
	return err
}

func (d *Draft) copyOf(original *ledger.Record, trust provenance.Trust) {
	d.Parents = append(d.Parents, original)
	if trust < d.Trust {
		o := state.OriginOf(original)
		d.Trust, d.Via = trust, cmp.Or(o.Via, o.Source)
	}
}
