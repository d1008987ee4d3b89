package label

import (
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Events are ordered by the ledger, never by a clock. Between two records there is
// room for the events of a run.
const eventBits = 24

// Origin returns a written record's place in the order of events.
func Origin(r *ledger.Record) gate.Origin {
	return gate.Origin{At: place(r.Pos), Ref: int(r.Pos)}
}

func place(pos int64) int64 { return (pos + 1) << eventBits }

// Tick returns the place of an event that happens now. It steps by two, because the gate
// takes the place between for the part of a text that is newer than what it carries.
func (c *Context) Tick(snap *state.Snapshot) int64 {
	c.clock = max(c.clock, snap.Size()<<eventBits) + 2
	return c.clock
}

// ownRecord returns the record that a negative Ref stands for.
func (c *Context) ownRecord(ref int) *ledger.Record { return c.own[-ref-1] }

// Pos returns the position of a written record by its Ref.
func (c *Context) Pos(ref int) int64 {
	if ref < 0 {
		return c.ownRecord(ref).Pos
	}
	return int64(ref)
}
