package state

import (
	"slices"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
)

// A result's text is not kept. For listed authors and followed links, its record keeps a trail:
// digests of the values that stood in it.

// A Mark says how a value stood in a result.
type Mark string

// The marks. They are part of the stored format.
const (
	ByAuthor   Mark = "author"
	ByStranger Mark = "stranger"
	SeenLink   Mark = "seen"
	SiteLink   Mark = "site"
)

const (
	maxMarks  = 2048 // of one sort in one result
	maxTrails = 200  // the records of a thread that are read
)

func (k *Keys) trails(scope, thread string) ledger.Key { return k.l.Digest("trails", scope, thread) }

func (k *Keys) mark(scope string, m Mark, value prose.Key) ledger.Key {
	return k.l.Digest("mark", scope, string(m), string(value))
}

// Written finds the verdicts of tainted runs in whose arguments a value stood unvouched.
func (k *Keys) Written(scope string, fold prose.Key) ledger.Key {
	return k.l.Digest("written", scope, string(fold))
}

// AddMarks adds values to the trail of a source's record. Of too many, the last vouch for
// nothing; a stranger then counts as having named everything.
func (k *Keys) AddMarks(r *ledger.Record, thread string, m Mark, values []prose.Key) {
	if len(values) == 0 {
		return
	}
	scope, seen := r.Detail.Scope, map[prose.Key]bool{}
	if len(r.Detail.Names) == 0 {
		r.ValueKeys = append(r.ValueKeys, k.trails(scope, thread))
	}
	for _, value := range values {
		if !seen[value] && len(seen) == maxMarks {
			r.Detail.Names = append(r.Detail.Names, k.mark(scope, m, gate.Everything))
			break
		}
		if !seen[value] {
			seen[value], r.Detail.Names = true, append(r.Detail.Names, k.mark(scope, m, value))
		}
	}
	r.Detail.Names = KeySet(r.Detail.Names)
}

// FirstMarked returns the oldest of a thread's recent records that has a value under a mark, or nil.
// A revoked one still counts as a stranger's.
func (snap *Snapshot) FirstMarked(scope, thread string, m Mark, value prose.Key) (first *ledger.Record, err error) {
	wanted := []ledger.Key{snap.Keys.mark(scope, m, value)}
	if m == ByStranger {
		wanted = append(wanted, snap.Keys.mark(scope, m, gate.Everything))
	}
	read := 0
	for r, err := range snap.Backward(snap.Keys.trails(scope, thread)) {
		if read++; err != nil || read > maxTrails {
			return first, err
		}
		marked := slices.ContainsFunc(wanted, func(key ledger.Key) bool {
			_, found := slices.BinarySearchFunc(r.Detail.Names, key, CompareKeys)
			return found
		})
		if marked && (m == ByStranger || !snap.Revocations.Revoked(r)) {
			first = r
		}
	}
	if m != ByStranger {
		return first, nil
	}
	// What an expired trail named is not known, so a stranger may have named anything.
	expired, err := snap.FirstEver(snap.Keys.trails(scope, thread), func(*ledger.Record) bool { return false })
	return older(first, expired), err
}
