package state

import (
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A note is a memory of the step "note". Its one parent is the message behind it or, for a
// correction, the note that was corrected. Its targets are the notes that it replaced, and theirs.

// Notes finds a scope's notes.
func (k *Keys) Notes(scope string) ledger.Key { return k.l.Digest("notes", scope) }

// NotesFrom finds the notes that were made from the message at pos.
func (k *Keys) NotesFrom(pos int64) ledger.Key { return k.l.Digest("notes from", ID(pos)) }

// noted finds the records that say how far a scope's messages have been read for notes.
func (k *Keys) noted(scope string) ledger.Key { return k.l.Digest("noted", scope) }

// IsNote reports whether a record is the label of a note.
func IsNote(r *ledger.Record) bool {
	return r.Kind == ledger.Memory && r.Detail.Step == provenance.StepNote
}

// Statement returns the record of what the user said for a note: its message, or itself if it is a correction.
func (snap *Snapshot) Statement(note *ledger.Record) (*ledger.Record, error) {
	if note.Trust.Vouches() {
		return note, nil
	}
	return snap.Get(note.Parents[0])
}

// LastNoted returns the position of the last message that was read for notes, or -1.
func (snap *Snapshot) LastNoted(scope string) (int64, error) {
	for r, err := range snap.Backward(snap.Keys.noted(scope)) {
		if err != nil {
			return 0, err
		}
		return r.Targets[0], nil
	}
	return -1, nil
}

// MarkNoted records that a message was read for notes.
func (b *Batch) MarkNoted(message *ledger.Record) {
	scope := message.Detail.Scope
	r := b.Keys.NewSource(Origin{Scope: scope, Source: "notes", Step: provenance.StepDerived}, provenance.Agent)
	r.Targets, r.Keys = []int64{message.Pos}, append(r.Keys, b.Keys.noted(scope))
	b.Add(r)
}
