package state

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A Memory is the label of a point.
type Memory struct {
	Origin
	PointID       string
	Role          api.Role     // empty for a document
	ContentDigest ledger.Key   // of its text and metadata
	Names         []ledger.Key // the identifiers and amounts that it vouches for, as a KeySet
	Vouching      bool         // some of those are identifiers
	EndorsedBy    string
	Orders        bool // a request that can still order a call in a later turn
}

// MemoryOf reads a memory's record.
func MemoryOf(r *ledger.Record) Memory {
	d := &r.Detail
	return Memory{Origin: OriginOf(r), PointID: d.Point, Role: api.Role(d.Role), ContentDigest: d.Digest, Names: d.Names, Vouching: d.Vouching, EndorsedBy: d.By, Orders: d.Orders}
}

// NewMemory starts a memory's record.
func (k *Keys) NewMemory(m Memory, trust provenance.Trust) *ledger.Record {
	d := m.detail()
	d.Point, d.Role, d.Digest = m.PointID, string(m.Role), m.ContentDigest
	d.Names, d.Vouching, d.By, d.Orders = m.Names, m.Vouching, m.EndorsedBy, m.Orders
	r := k.newRecord(ledger.Memory, m.Scope, d)
	r.Trust = trust
	r.Keys = append(r.Keys, k.Point(m.PointID), k.AllMemories)
	if m.Conversation != "" {
		r.Keys = append(r.Keys, k.Conversation(m.Scope, m.Conversation))
	}
	return r
}

// Stored is what the ledger says of a point.
type Stored struct {
	*ledger.Record      // nil if there is none
	Gone           bool // cleared or forgotten
	Replaced       bool // a summary stands for it
	Revoked        bool
}

// Memory reads the record, which must exist.
func (s Stored) Memory() Memory { return MemoryOf(s.Record) }

// Live reports whether the point can be recalled.
func (s Stored) Live() bool { return s.Record != nil && !s.Gone && !s.Replaced && !s.Revoked }

// Point looks a point up by its ID.
func (snap *Snapshot) Point(id string) (Stored, error) { return snap.pointUnder(snap.Keys.Point(id)) }

func (snap *Snapshot) pointUnder(key ledger.Key) (s Stored, err error) {
	for r, err := range snap.Under(key) {
		switch {
		case err != nil:
			return Stored{}, err
		case r.Kind == ledger.Memory && s.Record == nil:
			s = Stored{Record: r, Gone: r.Erased, Revoked: snap.Revocations.Revoked(r)}
		case r.Kind != ledger.Retire:
		case len(r.Parents) == 0:
			s.Gone = true
		case !snap.Revocations.Revoked(r):
			// The originals come back when their summary is revoked, cleared or forgotten.
			gone, err := snap.isGone(r.Parents[0])
			if err != nil {
				return Stored{}, err
			}
			s.Replaced = s.Replaced || !gone
		}
	}
	return s, nil
}

// PointOf returns the present state of a memory's record.
func (snap *Snapshot) PointOf(r *ledger.Record) (Stored, error) {
	if r.Erased {
		return Stored{Record: r, Gone: true}, nil
	}
	return snap.Point(r.Detail.Point)
}

// Points looks up many points, a page at a time, so that what is fetched is still cached when it is read.
func (snap *Snapshot) Points(ids []string) ([]Stored, error) {
	all, keys := make([]Stored, 0, len(ids)), make([]ledger.Key, 0, min(len(ids), PageSize))
	for page := range slices.Chunk(ids, PageSize) {
		keys = keys[:0]
		for _, id := range page {
			keys = append(keys, snap.Keys.Point(id))
		}
		expecting := snap.Expecting(keys)
		for _, key := range keys {
			s, err := expecting.pointUnder(key)
			if err != nil {
				return nil, err
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// PointsOf returns the present state of those memory records that are not gone.
func (snap *Snapshot) PointsOf(records []*ledger.Record) ([]Stored, error) {
	all, err := snap.Points(PointIDs(records))
	return slices.DeleteFunc(all, func(s Stored) bool { return s.Record == nil || s.Gone }), err
}

// Retire takes memories out of recall: for as long as their summary stands or, with none, for good.
func (b *Batch) Retire(scope string, memories []Stored, summary ...*ledger.Record) {
	for some := range slices.Chunk(memories, 64) {
		r := b.Keys.newRecord(ledger.Retire, scope, ledger.Detail{})
		for _, s := range some {
			r.Targets, r.Keys = append(r.Targets, s.Pos), append(r.Keys, b.Keys.Point(s.Detail.Point))
		}
		b.Add(r, summary...)
	}
}
