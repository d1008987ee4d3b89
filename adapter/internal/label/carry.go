package label

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Rule 5, carry: a rewrite, summary or answer that still names a value of a trusted memory vouches
// for it as the original did, and for no other.

// Vouch lists the values that the memory vouches for, however it is later reworded.
func (d *Draft) Vouch(keys *state.Keys, mentions []prose.Mention) {
	for _, m := range mentions {
		if m.Role != prose.Unmarked {
			continue // a rewording could make a recipient of a sender, or a payee of an invoice
		}
		d.Names = append(d.Names, keys.Name(d.Scope, m.Key))
	}
	d.Names = state.KeySet(d.Names)
	d.Vouching = slices.ContainsFunc(mentions, isIdentifier)
}

func isIdentifier(m prose.Mention) bool { return !m.Key.IsAmount() && !m.Numeric() }

// carries returns the values that a text written in the run goes on vouching for: those
// that a memory or the user vouches for, and named first.
func (c *Context) carries(snap *state.Snapshot, who state.Reader, text string) (carried []prose.Mention, err error) {
	for _, m := range Named(text, provenance.Agent) {
		trusted, untrusted, plain := c.Index.Naming(m)
		if !plain {
			continue
		}
		if trusted.Ref < 0 && state.OriginOf(c.ownRecord(trusted.Ref)).Step == provenance.StepResult {
			continue // a tool's prose does not outlast its run
		}
		if !trusted.Before(untrusted) {
			named, err := FirstNamed(snap, who, who.Scope, m.Key)
			if err != nil {
				return nil, err
			}
			if named == nil || !Origin(named).Before(untrusted) {
				continue
			}
		}
		carried = append(carried, m)
	}
	return carried, nil
}

// carried returns the values that a rewrite or a summary still vouches for.
func carried(keys *state.Keys, who state.Reader, c Checked) []prose.Mention {
	if c.Record == nil || c.Label.Trust.Vouches() || !who.Believes(c.Record) || ablate.Off(ablate.Carry) {
		return nil
	}
	memory := state.MemoryOf(c.Record)
	if len(memory.Names) == 0 {
		return nil
	}
	var kept []prose.Mention
	for _, m := range Named(c.Text, provenance.Agent) {
		if c.NeedsRereading(keys) && !c.Affirmed[m.Key] {
			continue
		}
		if _, ok := slices.BinarySearchFunc(memory.Names, keys.Name(memory.Scope, m.Key), state.CompareKeys); ok {
			kept = append(kept, m, m.AsName())
		}
	}
	return kept
}

// NeedsRereading reports whether the values that a memory would carry may include one that was only warned of.
func (c *Checked) NeedsRereading(keys *state.Keys) bool {
	return c.Record != nil && keys.InFormat1(c.Record) && !c.Label.Trust.Vouches() && len(state.MemoryOf(c.Record).Names) > 0
}
