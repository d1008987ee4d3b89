package notes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// isUsers reports whether a message is the user's own words, with nothing quoted.
func isUsers(role api.Role, trust provenance.Trust) bool {
	return role == api.RoleUser && trust == provenance.UserHistory
}

// Unnoted returns the oldest of the user's own messages that have not been read for notes.
func (s *Service) Unnoted(ctx context.Context, scope string, limit int) ([]api.Memory, error) {
	if limit < 1 {
		return nil, check.Invalid("the limit must be 1 or more")
	}
	if err := check.Scopes(scope, nil); err != nil {
		return nil, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	last, err := snap.LastNoted(scope)
	if err != nil {
		return nil, err
	}
	var records []*ledger.Record
	for r, err := range snap.Backward(snap.Keys.Scope(scope)) {
		if err != nil {
			return nil, err
		}
		if r.Pos <= last {
			break
		}
		if r.Kind == ledger.Memory && isUsers(state.MemoryOf(r).Role, r.Trust) {
			records = append(records, r)
		}
	}
	slices.Reverse(records)
	for page := range slices.Chunk(records, limit) {
		messages, err := s.messages(ctx, snap, page)
		if err != nil || len(messages) > 0 {
			return label.Memories(messages), err
		}
	}
	return nil, nil
}

// messages returns those of some memories that are the user's own words now: not revoked, and as they were written.
func (s *Service) messages(ctx context.Context, snap *state.Snapshot, records []*ledger.Record) ([]label.Checked, error) {
	states, err := snap.PointsOf(records)
	if err != nil {
		return nil, err
	}
	found, err := s.Fetch(ctx, snap, state.Reader{}, states)
	return slices.DeleteFunc(found, func(f label.Checked) bool { return !isUsers(f.Role, f.Label.Trust) }), err
}

var errNoted = errors.New("the message was read already")

// Take stores the notes that a model made of one message, and marks the message as read.
func (s *Service) Take(ctx context.Context, id string, notes []api.NewNote) ([]api.Note, error) {
	items, err := s.prepare(notes)
	if err != nil {
		return nil, err
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	record, err := snap.FindKind(ledger.Memory, "message", id)
	if err != nil {
		return nil, err
	}
	messages, err := s.messages(ctx, snap, []*ledger.Record{record})
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, check.NotFound("among the user's own words, the message", id)
	}
	drafts, err := s.bind(snap, messages[0], notes, items)
	if err != nil {
		return nil, err
	}
	taken, err := s.write(ctx, drafts, func(b *state.Batch) error { return appendNotes(b, record, drafts) })
	if errors.Is(err, errNoted) {
		return nil, nil
	}
	return taken, err
}

func (s *Service) prepare(notes []api.NewNote) ([]api.Item, error) {
	if len(notes) > api.MaxNotesPerMessage {
		return nil, fmt.Errorf("%w: %d notes of one message; the most is %d", api.ErrTooLarge, len(notes), api.MaxNotesPerMessage)
	}
	items := make([]api.Item, len(notes))
	for i, n := range notes {
		if check.Blank(n.Text) {
			return nil, check.Invalid("a note needs a text")
		}
		if err := check.Text("a note", n.Text, api.MaxNote); err != nil {
			return nil, err
		}
		items[i] = api.Item{Text: n.Text, Vector: n.Vector, Role: api.RoleNote}
	}
	return s.Prepare(items)
}

// bind labels the notes that keep to their message.
func (s *Service) bind(snap *state.Snapshot, message label.Checked, notes []api.NewNote, items []api.Item) (drafts []*label.Draft, err error) {
	scope, seen := message.Label.Scope, label.NewContext(s.State, s.Gate)
	if err := seen.Refresh(snap); err != nil {
		return nil, err
	}
	seen.SeeMemories(snap, state.Reader{Scope: scope}, []label.Checked{message}, false)
	for i, n := range notes {
		replaced, stale, err := outdated(snap, message.Record, n.Replaces)
		if err != nil {
			return nil, err
		}
		d, err := seen.BindNote(snap, message, label.NewPoint(scope, items[i]))
		if err != nil {
			return nil, err
		}
		if d != nil && !stale {
			d.Replaces, drafts = replaced, append(drafts, d)
		}
	}
	return drafts, nil
}

// outdated returns the positions of the notes that a message replaces. The message is stale if
// a person has corrected one of them since it was said.
func outdated(snap *state.Snapshot, message *ledger.Record, ids []string) (positions []int64, stale bool, err error) {
	for _, id := range ids {
		old, err := find(snap, id)
		if err != nil {
			return nil, false, err
		}
		if old.Scope != message.Scope {
			return nil, false, check.NotFound("note", id)
		}
		said, err := snap.Statement(old.Record)
		if err != nil || said.Pos > message.Pos {
			return nil, true, err
		}
		positions = append(positions, withPredecessors(old.Record)...)
	}
	return state.SortedSet(positions), false, nil
}

// appendNotes makes one commit of the notes, what they replace and the mark, so no message is half read or read twice.
func appendNotes(b *state.Batch, message *ledger.Record, drafts []*label.Draft) error {
	m := state.MemoryOf(message)
	if last, err := b.LastNoted(m.Scope); err != nil {
		return err
	} else if last >= message.Pos {
		return errNoted
	}
	if now, err := b.Point(m.PointID); err != nil {
		return err
	} else if now.Gone {
		return check.NotFound("message", m.PointID)
	}
	for _, d := range drafts {
		if err := appendNote(b, d); err != nil {
			return err
		}
	}
	b.MarkNoted(message)
	return nil
}
