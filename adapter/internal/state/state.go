// Package state reads and writes what the ledger's records mean: memories, facts, holds and
// revocations. It alone touches ledger.Detail, and it knows nothing of runs or of the content store.
package state

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

// A Ledger gives snapshots and batches over the log.
type Ledger struct {
	Log   *ledger.Ledger
	Keys  *Keys
	Holds *HoldIndex

	clock       clock
	revocations atomic.Pointer[Revocations] // the last that were loaded
}

// New returns a Ledger that reads the host's time from now.
func New(log *ledger.Ledger, now func() time.Time) *Ledger {
	return &Ledger{Log: log, Keys: newKeys(log), Holds: NewHoldIndex(), clock: clock{host: now}}
}

// A Snapshot is the ledger at one moment, with the revocations in force.
type Snapshot struct {
	*ledger.View
	Keys        *Keys
	Revocations *Revocations
	Time        time.Time
}

// Snapshot returns all that any process has committed.
func (l *Ledger) Snapshot(ctx context.Context) (*Snapshot, error) {
	v, err := l.Log.View(ctx)
	if err != nil {
		return nil, err
	}
	return l.snapshotOf(v)
}

func (l *Ledger) snapshotOf(v *ledger.View) (*Snapshot, error) {
	now, err := l.clock.now(v)
	if err != nil {
		return nil, err
	}
	revocations, err := l.loadRevocations(v)
	return &Snapshot{v, l.Keys, revocations, now}, err
}

// Expired reports whether a fact or a hold has run out.
func (snap *Snapshot) Expired(r *ledger.Record) bool {
	return r.Detail.Expires != 0 && r.Detail.Expires <= snap.Time.UnixMicro()
}

// A Batch is a Snapshot that can append. What it appends is committed together.
type Batch struct {
	*Snapshot
	tx *ledger.Tx
}

// Update calls f once, with every other writer shut out, and makes what it appends durable.
func (l *Ledger) Update(ctx context.Context, f func(*Batch) error) error {
	return l.Log.Update(ctx, func(tx *ledger.Tx) error {
		snap, err := l.snapshotOf(tx.View)
		if err != nil {
			return err
		}
		return f(&Batch{snap, tx})
	})
}

// Add appends a record that derives from parents, and so is bound by what binds them.
func (b *Batch) Add(r *ledger.Record, parents ...*ledger.Record) *ledger.Record {
	if r.Time.IsZero() {
		r.Time = b.Time
	}
	for _, p := range parents {
		r.Parents = append(r.Parents, p.Pos)
		if p.Scope != r.Scope && p.Scope != (ledger.Key{}) {
			r.Keys = append(r.Keys, b.Keys.Readers(p.Scope))
		}
	}
	r.Parents = SortedSet(r.Parents)
	b.Revocations.Inherit(r, parents)
	b.tx.Append(r)
	return r
}
