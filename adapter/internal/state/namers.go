package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
)

// InFormat1 reports whether a record was written in the ledger's first format.
func (k *Keys) InFormat1(r *ledger.Record) bool { return r.Pos < k.l.Format1Rows }

// NamersBehind returns the nearest trusted memories from which a memory has its Names.
// It gives up on a value that has passed through very many other records.
func (snap *Snapshot) NamersBehind(memory *ledger.Record) (namers []*ledger.Record, err error) {
	const mostSteps = 128
	wanted := slices.Clone(memory.Detail.Names)
	lists := func(r *ledger.Record, name ledger.Key) bool {
		_, found := slices.BinarySearchFunc(r.Detail.Names, name, CompareKeys)
		return found
	}
	listsWanted := func(r *ledger.Record) bool {
		return r.Kind == ledger.Memory && slices.ContainsFunc(wanted, func(name ledger.Key) bool { return lists(r, name) })
	}
	stack, seen := []*ledger.Record{memory}, map[int64]bool{}
	for step := 0; step < mostSteps && len(stack) > 0 && len(wanted) > 0; step++ {
		positions := slices.Clone(stack[0].Parents)
		if stack[0].Kind == ledger.Memory && stack[0].Pos > 0 {
			positions = append(positions, stack[0].Pos-1) // an answer's request is stored just before it, and is not its parent
		}
		near, err := snap.GetAll(slices.DeleteFunc(SortedSet(positions), func(pos int64) bool { return seen[pos] }))
		if err != nil {
			return nil, err
		}
		first := len(namers)
		for _, r := range near {
			if seen[r.Pos] = true; r.Trust.Vouches() && listsWanted(r) {
				namers = append(namers, r)
			}
		}
		for _, r := range namers[first:] {
			wanted = slices.DeleteFunc(wanted, func(name ledger.Key) bool { return lists(r, name) })
		}
		// A run's calls and results stand between its answer and what it was shown. The oldest
		// go first, which is the shortest way back through a long conversation.
		stack = slices.DeleteFunc(append(near, stack[1:]...), func(r *ledger.Record) bool {
			return r.Kind != ledger.Verdict && r.Kind != ledger.Source && !listsWanted(r)
		})
	}
	return namers, nil
}
