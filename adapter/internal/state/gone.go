package state

import "github.com/colorfast/colorfast/internal/ledger"

// isGone reports whether the memory at pos was cleared or forgotten.
func (snap *Snapshot) isGone(pos int64) (bool, error) {
	memory, err := snap.Get(pos)
	if err != nil || memory.Erased {
		return err == nil, err
	}
	clearing, err := snap.First(snap.Keys.Point(memory.Detail.Point), func(r *ledger.Record) bool {
		return r.Kind == ledger.Retire && len(r.Parents) == 0
	})
	return clearing != nil, err
}

// PointIDs returns the point IDs of the memories among some records.
func PointIDs(records []*ledger.Record) []string {
	var ids []string
	for _, r := range records {
		if r.Kind == ledger.Memory && !r.Erased {
			ids = append(ids, r.Detail.Point)
		}
	}
	return ids
}
