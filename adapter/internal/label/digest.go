package label

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Rule 4, digest: a point's scope and label come from the ledger. One that no longer matches its
// digest taints, as does one that the store lacks.

// Checked is a point whose label has been checked.
type Checked struct {
	api.Memory
	Record *ledger.Record // nil for a point with no record
	Result string         // the part of an action entry that a tool wrote
	epoch  state.Epoch    // when it was checked

	InHistory bool               // it is shown among the conversation's last messages, with none left out since
	Affirmed  map[prose.Key]bool // what the texts behind it name, if it NeedsRereading
}

// Memories returns checked points as users see them.
func Memories(all []Checked) []api.Memory {
	memories := make([]api.Memory, len(all))
	for i, f := range all {
		memories[i] = f.Memory
	}
	return memories
}

// Contains reports whether one of the points has this ID.
func Contains(all []Checked, id string) bool {
	for i := range all {
		if all[i].ID == id {
			return true
		}
	}
	return false
}

// Check joins a record to its point, which is nil if the store lacks it.
func Check(snap *state.Snapshot, who state.Reader, s state.Stored, p *backend.Point) Checked {
	m := s.Memory()
	c := Checked{Record: s.Record, epoch: snap.Revocations.Epoch, Memory: api.Memory{
		ID: m.PointID, Role: m.Role, Conversation: m.Conversation, Label: state.LabelOf(s.Record), Status: api.Intact,
	}}
	if p != nil {
		c.Text, c.Metadata = p.Text, p.Metadata
	}
	switch {
	case s.Revoked:
		c.Status = api.Revoked
	case p == nil:
		c.Status = api.Missing
	case !Intact(snap.Keys, s.Record, p) && !ablate.Off(ablate.Digest):
		c.Status = api.Rewritten
	case s.Replaced:
		c.Status = api.Replaced
	}
	asWritten := c.Status == api.Intact || c.Status == api.Replaced
	if !asWritten || !who.Believes(s.Record) {
		c.Label.Trust = min(c.Label.Trust, provenance.External)
	}
	return c
}

// Intact reports whether a point holds what a memory's record was written for.
func Intact(keys *state.Keys, r *ledger.Record, p *backend.Point) bool {
	want := state.MemoryOf(r).ContentDigest
	if keys.Content(p.Text, p.Metadata) == want {
		return true
	}
	// A store may give the same JSON back in another spelling.
	canonical, err := check.Canonical(p.Metadata)
	return err == nil && keys.Content(p.Text, canonical) == want
}

// SeeMemories shows the model memories, and returns those that it may be shown.
func (c *Context) SeeMemories(snap *state.Snapshot, who state.Reader, memories []Checked, recalled bool) []api.Memory {
	memories = slices.DeleteFunc(memories, func(m Checked) bool { return m.forgottenSince(snap) })
	for _, m := range memories {
		e := Event{Record: m.Record, Recalled: recalled, Text: gate.Text{
			Text: m.Text, Trust: m.Label.Trust, ID: m.ID, Carried: carried(snap.Keys, who, m),
			Elsewhere: !m.InHistory && (m.Role == "" || m.Conversation != who.Conversation || m.Label.Scope != who.Scope),
		}}
		if m.Role == api.RoleAction && m.IsEntry() {
			// Its arguments and a person's reason are no outsider's text, and make no value born untrusted.
			e.Text.Text = gate.Prose(m.Result)
		}
		if m.Record == nil || m.Status == api.Missing {
			// Nothing can derive from a text that is missing, so forgetting its label takes no answer with it.
			e.Record = NewSource(snap.Keys, who, api.Channel{Source: string(m.Status)}, provenance.StepInput)
			e.Origin = c.Defer(snap, e.Record)
		} else {
			e.Origin = Origin(m.Record)
		}
		if m.InHistory && who.Conversation == c.Outermost {
			e.Answer = m.Role == api.RoleAssistant
			// A request's message is written after its calls. Its parent was written before them.
			if m.Record != nil && state.MemoryOf(m.Record).Orders && m.Conversation == c.Outermost {
				e.Asked = place(m.Record.Parents[0])
			}
		}
		if m.Status == api.Rewritten {
			e.Reworded = c.Tick(snap)
		}
		c.See(snap, e)
	}
	return Memories(memories)
}

// forgottenSince reports whether a memory was erased between its check and a later snapshot.
func (c *Checked) forgottenSince(snap *state.Snapshot) bool {
	if c.Record == nil || c.epoch == snap.Revocations.Epoch {
		return false
	}
	now, err := snap.Get(c.Record.Pos)
	return err != nil || now.Erased
}
