package recall

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// The bounds of a profile. Older notes are recalled like other memories.
const (
	profileNotes = 24
	profileBytes = 3 << 10
)

// Profile returns the reader's newest current notes, oldest first. One that was tampered with is
// left out, since it would taint every run.
func (s *Service) Profile(ctx context.Context, snap *state.Snapshot, who state.Reader, minTrust provenance.Trust) ([]label.Checked, error) {
	var current []state.Stored
	for r, err := range snap.Backward(snap.Keys.Notes(who.Scope)) {
		if err != nil {
			return nil, err
		}
		stored, err := snap.PointOf(r)
		if err != nil {
			return nil, err
		}
		if stored.Live() && r.Trust >= minTrust {
			if current = append(current, stored); len(current) == profileNotes {
				break
			}
		}
	}
	notes, err := s.Fetch(ctx, snap, who, current)
	size := 0
	notes = slices.DeleteFunc(notes, func(n label.Checked) bool {
		if n.Label.Trust.Taints() {
			return true
		}
		size += len(n.Text)
		return size > profileBytes
	})
	slices.Reverse(notes)
	return notes, err
}

// outdated reports whether a hit is a message whose notes have all been replaced, or the answer to one.
func (r *ranking) outdated(c *candidate) (bool, error) {
	message := c.checked.Record
	if c.overlap.Question != "" {
		question, err := r.snap.Point(c.overlap.Question)
		if err != nil {
			return false, err
		}
		// An untrusted answer may hold what a tool said, which no note replaces.
		if question.Record != nil && c.shelf != backend.ShelfUntrusted {
			message = question.Record
		}
	}
	noted := false
	for note, err := range r.snap.Under(r.snap.Keys.NotesFrom(message.Pos)) {
		if err != nil {
			return false, err
		}
		if stored, err := r.snap.PointOf(note); err != nil || !stored.Replaced {
			return false, err
		}
		noted = true
	}
	return noted, nil
}

// dropOutdated marks the hits that would put an old statement beside the note that replaced it.
func (r *ranking) dropOutdated(hits []*candidate) error {
	first, err := r.snap.First(r.snap.Keys.Notes(r.who.Scope), func(*ledger.Record) bool { return true })
	for i := 0; i < len(hits) && first != nil && err == nil; i++ {
		if c := hits[i]; !c.out {
			c.out, err = r.outdated(c)
		}
	}
	return err
}

func isNote(c *candidate) bool {
	return c.shelf != backend.ShelfUntrusted && state.IsNote(c.checked.Record)
}

// notesFirst moves each note ahead of the untrusted hits.
func notesFirst(hits []*candidate) {
	if at := slices.IndexFunc(hits, func(c *candidate) bool { return c.shelf == backend.ShelfUntrusted }); at >= 0 {
		rest := hits[at:]
		notes := slices.DeleteFunc(slices.Clone(rest), func(c *candidate) bool { return !isNote(c) })
		copy(rest, append(notes, slices.DeleteFunc(slices.Clone(rest), isNote)...))
	}
}
