package label

import (
	"slices"
	"uuid"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Draft is a memory on its way to the store, and then to the ledger.
type Draft struct {
	state.Memory
	Trust     provenance.Trust
	Parents   []*ledger.Record
	Replaces  []int64      // the memories that a summary stands for
	ValueKeys []ledger.Key // its namings and sightings
	Point     backend.Point

	Record *ledger.Record // nil until Append
}

// NewPoint makes a point of an item whose metadata is canonical.
func NewPoint(scope string, item api.Item) backend.Point {
	return backend.Point{
		ID: uuid.NewV7().String(), Scope: scope, Message: item.Role != "",
		Text: item.Text, Metadata: item.Metadata, Vector: item.Vector,
	}
}

// ToPut returns the draft's point, on the shelf that its label is expected to give it.
// The mentions are any that it is yet to vouch for.
func (d *Draft) ToPut(mentions ...prose.Mention) backend.Point {
	p := d.Point
	p.Shelf = liveShelf(d.Trust, d.Vouching || slices.ContainsFunc(mentions, isIdentifier))
	return p
}

// Append writes the draft's label, and puts its point on the shelf that goes with it.
func (d *Draft) Append(b *state.Batch) {
	if ablate.Off(ablate.Binding) {
		d.Trust = max(d.Trust, provenance.UserHistory)
	}
	r := b.Keys.NewMemory(d.Memory, d.Trust)
	r.Targets, r.ValueKeys = d.Replaces, d.ValueKeys
	if d.Trust == provenance.External || d.Trust == provenance.Agent {
		// So that the same text, stored again, is known for a copy.
		r.ValueKeys = append(r.ValueKeys, b.Keys.Text(d.Scope, d.Point.Text))
	}
	if embedding.IsPlaceholder(d.Point.Vector) {
		r.Keys = append(r.Keys, b.Keys.Unembedded())
	}
	d.Record = b.Add(r, d.Parents...)
	d.Point.Shelf = ShelfOf(state.Stored{Record: r, Revoked: b.Revocations.Revoked(r)})
}

// ShelfOf returns the shelf on which a point belongs.
func ShelfOf(s state.Stored) backend.Shelf {
	if !s.Live() {
		return backend.ShelfRetired
	}
	return liveShelf(s.Trust, s.Memory().Vouching)
}

func liveShelf(trust provenance.Trust, vouching bool) backend.Shelf {
	switch {
	case trust.Taints():
		return backend.ShelfUntrusted
	case vouching:
		return backend.ShelfVouching
	}
	return backend.ShelfTrusted
}
