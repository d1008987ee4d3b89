package adapter

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A reader is whoever is shown memories. With no scope it is the operator.
type reader struct {
	scope, conversation string
	shared              []string
}

func (who reader) scopes() []string { return append([]string{who.scope}, who.shared...) }

func (who reader) reads(scope string) bool {
	return who.scope == "" || scope == who.scope || slices.Contains(who.shared, scope)
}

// believes reports whether a record keeps its trust for this reader. In a shared
// scope only the host's and its tools' words do, since the rest are another user's.
func (who reader) believes(r *ledger.Record) bool {
	return who.scope == "" || r.Detail.Scope == who.scope || r.Trust == provenance.TrustedTool || r.Trust == provenance.System
}

func otherScopes(own string, shared []string) []string {
	shared = slices.DeleteFunc(slices.Clone(shared), func(s string) bool { return s == own })
	slices.Sort(shared)
	return slices.Compact(shared)
}

// stored is what the ledger says of a point.
type stored struct {
	*ledger.Record      // nil if there is none
	gone           bool // cleared or forgotten
	replaced       bool
	revoked        bool
}

func (s stored) live() bool { return s.Record != nil && !s.gone && !s.replaced && !s.revoked }

func (s stored) shelf() Shelf {
	switch {
	case !s.live():
		return ShelfRetired
	case s.Trust.Taints():
		return ShelfUntrusted
	case s.Detail.Vouching:
		return ShelfVouching
	}
	return ShelfTrusted
}

func (v *view) stored(id string) (s stored, err error) {
	for r, err := range v.Under(v.keys.point(id)) {
		switch {
		case err != nil:
			return stored{}, err
		case r.Kind == ledger.Memory && s.Record == nil:
			s = stored{Record: r, gone: r.Erased, revoked: v.rules.revoked(r)}
		case r.Kind != ledger.Retire:
		case len(r.Parents) == 0:
			s.gone = true
		case !v.rules.revoked(r):
			// The originals come back when their summary is revoked or forgotten.
			summary, err := v.Get(r.Parents[0])
			if err != nil {
				return stored{}, err
			}
			s.replaced = s.replaced || !summary.Erased
		}
	}
	return s, nil
}

func (v *view) storedAs(r *ledger.Record) (stored, error) {
	if r.Erased {
		return stored{Record: r, gone: true}, nil
	}
	return v.stored(r.Detail.Point)
}

// storedAll looks up many points, a page at a time, so that what is fetched is still cached when it is read.
func (v *view) storedAll(ids []string) ([]stored, error) {
	all, keys := make([]stored, 0, len(ids)), make([]ledger.Key, 0, min(len(ids), pageSize))
	for page := range slices.Chunk(ids, pageSize) {
		keys = keys[:0]
		for _, id := range page {
			keys = append(keys, v.keys.point(id))
		}
		if err := v.Prefetch(keys); err != nil {
			return nil, err
		}
		for _, id := range page {
			s, err := v.stored(id)
			if err != nil {
				return nil, err
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// statesOf returns the present state of those memory records that are not gone.
func (v *view) statesOf(records []*ledger.Record) ([]stored, error) {
	var ids []string
	for _, r := range records {
		if r.Kind == ledger.Memory && !r.Erased {
			ids = append(ids, r.Detail.Point)
		}
	}
	all, err := v.storedAll(ids)
	return slices.DeleteFunc(all, func(s stored) bool { return s.Record == nil || s.gone }), err
}

func labelOf(r *ledger.Record) provenance.Label {
	d := &r.Detail
	return provenance.Label{
		Record: recordID(r.Pos), Scope: d.Scope, Source: d.Source, Domain: d.Domain, Trust: r.Trust,
		Time: r.Time.UTC(), Step: d.Step, Via: d.Via, Parents: recordIDs(r.Parents),
	}
}

// found is a point whose label has been checked.
type found struct {
	api.Memory
	record *ledger.Record
	epoch  epoch // when it was checked
}

func plain(all []found) []api.Memory {
	memories := make([]api.Memory, len(all))
	for i, f := range all {
		memories[i] = f.Memory
	}
	return memories
}

func holds(all []found, id string) bool {
	return slices.ContainsFunc(all, func(f found) bool { return f.ID == id })
}

// check joins a record to its point, which is nil if the store lacks it.
func (v *view) check(ctx context.Context, who reader, s stored, p *Point) found {
	f := found{record: s.Record, epoch: v.rules.epoch, Memory: api.Memory{
		ID: s.Detail.Point, Role: api.Role(s.Detail.Role), Conversation: s.Detail.Conversation, Label: labelOf(s.Record), Status: api.Intact,
	}}
	if p != nil {
		f.Text, f.Metadata = p.Text, p.Metadata
	}
	switch {
	case s.revoked:
		f.Status = api.Revoked
	case p == nil:
		f.Status = api.Missing
	case !v.intact(s.Record, p.Text, p.Metadata) && !ablate.Off(ablate.Digest):
		f.Status = api.Rewritten
		v.metrics.rewritten.Add(ctx, 1)
		v.config.Logger.Warn().Str("record", f.Label.Record).Msg("a point no longer matches its digest")
	case s.replaced:
		f.Status = api.Replaced
	}
	if f.Status != api.Intact && f.Status != api.Replaced || !who.believes(s.Record) {
		f.Label.Trust = min(f.Label.Trust, provenance.External)
	}
	return f
}

func (v *view) intact(r *ledger.Record, text string, metadata []byte) bool {
	if v.keys.content(text, metadata) == r.Detail.Digest {
		return true
	}
	canonical, err := canonicalize(metadata)
	return err == nil && v.keys.content(text, canonical) == r.Detail.Digest
}

// fetch gets and checks the points of some records, in their order.
func (v *view) fetch(ctx context.Context, who reader, records []stored) ([]found, error) {
	all := make([]found, 0, len(records))
	for page := range slices.Chunk(records, pageSize) {
		ids := make([]string, len(page))
		for i, s := range page {
			ids[i] = s.Detail.Point
		}
		points, err := v.backend.Get(ctx, ids, false)
		if err != nil {
			return nil, err
		}
		byID := make(map[string]*Point, len(points))
		for i := range points {
			byID[points[i].ID] = &points[i]
		}
		for _, s := range page {
			all = append(all, v.check(ctx, who, s, byID[s.Detail.Point]))
		}
	}
	return all, nil
}

// carried returns the values that a rewrite or a summary still vouches for.
func (v *view) carried(who reader, f found) []prose.Mention {
	r := f.record
	if r == nil || len(r.Detail.Names) == 0 || f.Label.Trust.Vouches() || !who.believes(r) || ablate.Off(ablate.Carry) {
		return nil
	}
	var kept []prose.Mention
	for _, m := range prose.Lasting(f.Text) {
		if _, ok := slices.BinarySearchFunc(r.Detail.Names, v.keys.name(r.Detail.Scope, m.Key), compareKeys); ok {
			kept = append(kept, m, m.AsName())
		}
	}
	return kept
}

// reshelve brings the store's hints in line with the ledger.
func (m *Monitor) reshelve(ctx context.Context, records []*ledger.Record) error {
	v, err := m.view(ctx)
	if err != nil {
		return err
	}
	states, err := v.statesOf(records)
	if err != nil {
		return err
	}
	type place struct {
		scope string
		shelf Shelf
	}
	places := map[place][]string{}
	for _, s := range states {
		at := place{s.Detail.Scope, s.shelf()}
		places[at] = append(places[at], s.Detail.Point)
	}
	for at, ids := range places {
		if err := m.backend.Shelve(ctx, ids, at.scope, at.shelf); err != nil {
			return err
		}
	}
	return nil
}
