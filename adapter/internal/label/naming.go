package label

import (
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A value is born untrusted if untrusted text named it before any trusted source did. To tell,
// the ledger keeps a key for each trusted naming, and for each sighting in a tainted run's words.

// SeeText shows the model a text that has a record of its own, not yet written. It returns the event with its place.
func (c *Context) SeeText(snap *state.Snapshot, who state.Reader, e Event, parents ...*ledger.Record) Event {
	if e.Trust.Vouches() {
		mentions := withoutEchoes(Named(e.Text.Text, e.Trust), e.Echo)
		e.Record.ValueKeys = append(e.Record.ValueKeys, c.Namings(snap.Keys, who, mentions)...)
	}
	e.Origin = c.Defer(snap, e.Record, parents...)
	c.See(snap, e)
	return e
}

// Named returns the identifiers and amounts that a text of some trust names.
func Named(text string, trust provenance.Trust) []prose.Mention {
	return prose.Lasting(gate.Affirmed(text, trust))
}

// Namings returns the keys that say that a trusted source has named these values.
// One that untrusted text in the run named first gets a sighting too, so that it is
// still born untrusted in later conversations.
func (c *Context) Namings(keys *state.Keys, who state.Reader, mentions []prose.Mention) []ledger.Key {
	var all []ledger.Key
	for _, m := range mentions {
		if m.Lasting {
			all = append(all, keys.Named(who.Scope, who.Conversation, m.Key))
		}
		if trusted, untrusted, _ := c.Index.Naming(m); untrusted.At != 0 && !trusted.Before(untrusted) {
			all = append(all, keys.Sighted(who.Scope, who.Conversation, m.Fold))
		}
	}
	return state.KeySet(all)
}

// Originate makes a memory the first trusted naming of its values, unless something came earlier.
func (d *Draft) Originate(keys *state.Keys, mentions []prose.Mention) {
	d.Vouch(keys, mentions)
	for _, m := range mentions {
		// An amount counts only within a conversation, and a document has none.
		if !m.Key.IsAmount() || d.Role != "" {
			d.ValueKeys = append(d.ValueKeys, keys.Named(d.Scope, d.Conversation, m.Key))
		}
	}
	d.ValueKeys = state.KeySet(d.ValueKeys)
}

// FirstNamed returns the oldest record of a scope that names a value and that the reader can rely on, or nil.
func FirstNamed(snap *state.Snapshot, who state.Reader, scope string, value prose.Key) (*ledger.Record, error) {
	return snap.FirstUnrevoked(snap.Keys.Named(scope, who.Conversation, value), who.Believes)
}

// Sightings returns the keys that mark the identifiers of a tainted run's own words.
func Sightings(k *state.Keys, scope, conversation string, texts ...string) []ledger.Key {
	if ablate.Off(ablate.Propagation) || ablate.Off(ablate.Binding) {
		return nil
	}
	var keys []ledger.Key
	seen := map[prose.Key]bool{}
	for _, text := range texts {
		for fold, lasting := range prose.Resemblances(text) {
			if lasting && !seen[fold] {
				seen[fold], keys = true, append(keys, k.Sighted(scope, conversation, fold))
			}
		}
	}
	return keys
}
