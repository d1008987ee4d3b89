package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
)

// Unembedded finds the memories that were stored with a placeholder for a vector, and the marks of how far they have since been embedded.
func (k *Keys) Unembedded() ledger.Key { return k.l.Digest("unembedded") }

// Unembedded returns the positions of the memories that wait for a vector, oldest first.
func (snap *Snapshot) Unembedded() ([]int64, error) {
	var waiting []int64
	through := int64(-1)
	for r, err := range snap.Backward(snap.Keys.Unembedded()) {
		if err != nil {
			return nil, err
		}
		if r.Pos <= through {
			break
		}
		if r.Kind == ledger.Memory {
			waiting = append(waiting, r.Pos)
		} else {
			through = max(through, r.Targets[0])
		}
	}
	slices.Reverse(waiting)
	return waiting, nil
}

// MarkEmbedded records that no memory up to a position waits for a vector.
func (b *Batch) MarkEmbedded(through int64) {
	b.Add(&ledger.Record{Kind: ledger.Source, Targets: []int64{through}, Keys: []ledger.Key{b.Keys.Unembedded()}, Detail: ledger.Detail{Source: "embedder"}})
}
