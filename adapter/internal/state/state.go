// Package state reads and writes what the ledger's records mean: memories, facts, holds and
// revocations. It alone touches ledger.Detail, and it knows nothing of runs or of the content store.
package state

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/internal/ledger"
)

// A Ledger gives snapshots and batches over the log.
type Ledger struct {
	Log    *ledger.Ledger
	Keys   *Keys
	Holds  *HoldIndex
	Logger zerolog.Logger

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
	tail        time.Time // the date of the last record

	rosters map[ledger.Key]*ledger.Record // for a batch to append; nil if none will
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
	var tail time.Time
	if v.Size() > 0 {
		last, err := v.Get(v.Size() - 1)
		if err != nil {
			return nil, err
		}
		tail = last.Time
	}
	revocations, err := l.loadRevocations(v)
	return &Snapshot{v, l.Keys, revocations, l.clock.now(tail), tail, nil}, err
}

// Expecting returns a snapshot, for one goroutine, that is about to look up these keys.
func (snap *Snapshot) Expecting(keys []ledger.Key) *Snapshot {
	next := *snap
	next.View = snap.View.Expecting(keys)
	return &next
}

// Expired reports whether a fact or a hold has run out.
func (snap *Snapshot) Expired(r *ledger.Record) bool {
	return snap.ExpiredAt(r.Scope, r.Pos, r.Detail.Expires)
}

// ExpiredAt is Expired for an index, which keeps only a record's scope, position and expiry.
func (snap *Snapshot) ExpiredAt(scope ledger.Key, pos, expires int64) bool {
	return expires != 0 && (expires <= snap.Time.UnixMicro() || snap.Revocations.steps.passed(scope, pos, expires))
}

// A Batch is a Snapshot that can append. What it appends is committed together.
type Batch struct {
	*Snapshot
	tx *ledger.Tx
}

// Breather is the pause between the commits of a long job, in which another process can take the lock.
const Breather = 2 * time.Millisecond

// Update calls f once, with every other writer shut out, and makes what it appends durable.
func (l *Ledger) Update(ctx context.Context, f func(*Batch) error) error {
	return l.Log.Update(ctx, func(tx *ledger.Tx) error {
		snap, err := l.snapshotOf(tx.View)
		if err != nil {
			return err
		}
		if snap.isAhead(snap.tail) {
			l.Logger.Warn().Time("ledger", snap.tail).Time("host", snap.Time).Msg("the ledger's last record is dated ahead of this host's clock; one of the two is wrong")
			if err := (&Batch{snap, tx}).recordStep(); err != nil {
				return err
			}
			if snap, err = l.snapshotOf(tx.View); err != nil {
				return err
			}
		}
		b := &Batch{snap, tx}
		b.rosters = map[ledger.Key]*ledger.Record{}
		if err := f(b); err != nil {
			return err
		}
		for _, r := range b.rosters {
			b.Add(r)
		}
		return nil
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
