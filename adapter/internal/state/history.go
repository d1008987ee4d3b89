package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
)

// Messages returns the records of a conversation's last messages, oldest first.
func (snap *Snapshot) Messages(scope, conversation string, last int) ([]*ledger.Record, error) {
	var older, newer []*ledger.Record
	for r, err := range snap.Backward(snap.Keys.Conversation(scope, conversation)) {
		if err != nil {
			return nil, err
		}
		if r.Kind == ledger.History {
			kept := r.Targets
			if last > 0 {
				kept = kept[max(0, len(kept)-last+len(newer)):]
			}
			if older, err = snap.GetAll(kept); err != nil {
				return nil, err
			}
			break
		}
		if newer = append(newer, r); len(newer) == last {
			break
		}
	}
	slices.Reverse(newer)
	return append(older, newer...), nil
}

// SetHistory makes a conversation consist of the memories at these positions.
func (b *Batch) SetHistory(scope, conversation string, positions []int64) {
	r := b.Keys.newRecord(ledger.History, scope, ledger.Detail{Conversation: conversation})
	r.Targets, r.Keys = positions, append(r.Keys, b.Keys.Conversation(scope, conversation))
	if len(positions) == 0 {
		r.Keys = append(r.Keys, b.Keys.Journal(scope, conversation))
	}
	b.Add(r)
}
