// Package label keeps what a model has seen, and gives each text its trust. Each label rule of
// docs/rules.md has a file of its name: binding, propagation, echo, digest, carry and revocation.
package label

import (
	"cmp"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A Context is all that one model context has seen, in order. Lock it before any other use.
type Context struct {
	Index  *gate.Run // nil until the first Refresh
	Events []Event
	Via    string // the first untrusted source
	// Outermost is the conversation of the outermost run. Thread is the same, or made up if that is empty:
	// it keeps together the orders that calls use and the links that results hold.
	Outermost, Thread string

	state *state.Ledger
	gate  *gate.Gate

	mu     sync.Mutex
	broken error
	epoch  state.Epoch // of the revocations that Index was built under
	clock  int64

	own     []*ledger.Record // the records of texts that are no memories
	pending []unwritten      // those that wait for the next commit
	// The next derived record has these as parents: the last one, and all seen since.
	lineage []*ledger.Record
}

// NewContext returns a context that has seen nothing.
func NewContext(l *state.Ledger, g *gate.Gate) *Context { return &Context{state: l, gate: g} }

// An Event is one text seen, or one change to what the gate knows of the run.
type Event struct {
	gate.Text
	Record   *ledger.Record // nil for a text with no record
	Request  bool
	Recalled bool            // shown by Begin, and so left out of a second attempt if untrusted
	Change   func(*gate.Run) // set if it is no text
}

// Lock locks the context, unless it is broken.
func (c *Context) Lock() error {
	c.mu.Lock()
	if c.broken != nil {
		defer c.mu.Unlock()
		return c.broken
	}
	return nil
}

// Unlock undoes Lock.
func (c *Context) Unlock() { c.mu.Unlock() }

// See adds a text that the model is shown.
func (c *Context) See(snap *state.Snapshot, e Event) {
	c.Events = append(c.Events, e)
	if e.Record != nil {
		c.lineage = append(c.lineage, e.Record)
	}
	c.apply(snap.Revocations, e)
}

// Change makes a change to the index, now and whenever it is built anew.
func (c *Context) Change(f func(*gate.Run)) {
	c.Events = append(c.Events, Event{Change: f})
	f(c.Index)
}

// apply adds an event to the index.
func (c *Context) apply(revocations *state.Revocations, e Event) {
	if e.Change != nil {
		e.Change(c.Index)
		return
	}
	if e.revoked(revocations) {
		e.Trust = min(e.Trust, provenance.External)
		e.Carried, e.Authored = nil, false
	}
	if c.Via == "" && e.Trust.Taints() && !e.Withdrawn {
		c.Via = e.via()
	}
	if e.Request {
		c.Index.Ask(e.Text)
	} else {
		c.Index.See(e.Text)
	}
}

// via names the source that made a text untrusted.
func (e *Event) via() string {
	if e.Record == nil {
		return "unknown"
	}
	o := state.OriginOf(e.Record)
	return cmp.Or(o.Via, o.Source, "unknown")
}

// reindex builds the index anew from the events.
func (c *Context) reindex(snap *state.Snapshot) {
	c.Index, c.Via, c.epoch = c.gate.NewRun(), "", snap.Revocations.Epoch
	for _, e := range c.Events {
		c.apply(snap.Revocations, e)
	}
}

// TaintedSince reports whether any text after the first n events taints.
func (c *Context) TaintedSince(n int, revocations *state.Revocations) bool {
	return slices.ContainsFunc(c.Events[n:], func(e Event) bool { return e.Change == nil && e.Untrusted(revocations) })
}
