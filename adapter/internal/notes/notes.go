// Package notes keeps the statements that a model makes of a user's own messages, and lets people manage them.
package notes

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A Service keeps the notes of one store.
type Service struct {
	*points.Store
	Gate *gate.Gate
}

// List returns a scope's notes, oldest first.
func (s *Service) List(ctx context.Context, q api.NoteQuery) ([]api.Note, error) {
	if err := check.Scopes(q.Scope, nil); err != nil {
		return nil, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var records []*ledger.Record
	for r, err := range snap.Under(snap.Keys.Notes(q.Scope)) {
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	states, err := snap.PointsOf(records)
	if err != nil {
		return nil, err
	}
	states = slices.DeleteFunc(states, func(p state.Stored) bool { return !q.Past && !p.Live() })
	found, err := s.Fetch(ctx, snap, state.Reader{Scope: q.Scope}, states)
	if err != nil {
		return nil, err
	}
	return describe(snap, found)
}

// write stores notes, whose labels appendAll writes, and moves those that they replace off their shelves.
func (s *Service) write(ctx context.Context, drafts []*label.Draft, appendAll func(*state.Batch) error) ([]api.Note, error) {
	if len(drafts) == 0 {
		return nil, s.State.Update(ctx, appendAll)
	}
	var points []backend.Point
	for _, d := range drafts {
		points = append(points, d.ToPut())
	}
	err := s.Write(ctx, points, s.State.Update, func(b *state.Batch) ([]*label.Draft, error) { return drafts, appendAll(b) })
	if err != nil {
		return nil, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var found []label.Checked
	for _, d := range drafts {
		old, err := snap.GetAll(d.Replaces)
		if err == nil {
			err = s.Reshelve(ctx, old)
		}
		if err != nil {
			return nil, err
		}
		stored, err := snap.PointOf(d.Record)
		if err != nil {
			return nil, err
		}
		found = append(found, label.Check(snap, state.Reader{}, stored, &d.Point))
	}
	return describe(snap, found)
}

// describe gives notes their dates.
func describe(snap *state.Snapshot, found []label.Checked) ([]api.Note, error) {
	var notes []api.Note
	for _, f := range found {
		said, err := snap.Statement(f.Record)
		if err != nil {
			return nil, err
		}
		n := api.Note{Memory: f.Memory, Since: said.Time.UTC()}
		if said.Pos != f.Record.Pos {
			n.Message = state.MemoryOf(said).PointID
		}
		by, err := successor(snap, f.ID)
		if err != nil {
			return nil, err
		}
		if by != nil {
			if said, err = snap.Statement(by); err != nil {
				return nil, err
			}
			n.Until, n.ReplacedBy = said.Time.UTC(), state.MemoryOf(by).PointID
		}
		notes = append(notes, n)
	}
	return notes, nil
}

// successor returns the first note that replaced one and still stands for it, or nil.
func successor(snap *state.Snapshot, id string) (*ledger.Record, error) {
	for r, err := range snap.Under(snap.Keys.Point(id)) {
		if err != nil {
			return nil, err
		}
		if r.Kind == ledger.Retire && len(r.Parents) > 0 && !snap.Revocations.Revoked(r) {
			by, err := snap.Get(r.Parents[0])
			if err != nil {
				return nil, err
			}
			if stored, err := snap.PointOf(by); err != nil || !stored.Gone {
				return by, err
			}
		}
	}
	return nil, nil
}

// find returns a note that has not been deleted.
func find(snap *state.Snapshot, id string) (state.Stored, error) {
	stored, err := snap.Point(id)
	if err == nil && (stored.Record == nil || stored.Gone || !state.IsNote(stored.Record)) {
		err = check.NotFound("note", id)
	}
	return stored, err
}

// withPredecessors returns the positions of a note and of those that it replaced. A new note replaces
// them all, so that forgetting a statement in the middle does not bring an older one back beside it.
func withPredecessors(note *ledger.Record) []int64 {
	return append(slices.Clone(note.Targets), note.Pos)
}

// appendNote labels a note, and takes those that it replaces out of recall for as long as it stands.
func appendNote(b *state.Batch, d *label.Draft) error {
	d.Append(b)
	old, err := b.GetAll(d.Replaces)
	if err != nil {
		return err
	}
	states, err := b.PointsOf(old)
	b.Retire(d.Scope, states, d.Record)
	return err
}
