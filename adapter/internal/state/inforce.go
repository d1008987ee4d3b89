package state

import (
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Revocations are those in force. A revocation binds the records that it lists, those that
// match it, and those written under it since.
type Revocations struct {
	Epoch  Epoch
	listed map[int64][]int64 // the revocations that list a record
	active map[int64]bool
	open   []openRevocation
	keys   *Keys
	steps  steps // of the clock, which change with the epoch too
}

// An openRevocation can match records written later.
type openRevocation struct {
	pos   int64
	time  time.Time
	terms Revocation
}

// matches reports whether the terms cover a record. One that is written after the revocation is no older than it, whatever its date.
func (o *openRevocation) matches(k *Keys, r *ledger.Record) bool {
	latest := r.Time
	if (r.Pos < 0 || r.Pos > o.pos) && latest.Before(o.time) {
		latest = o.time
	}
	return o.terms.overlaps(r.Time, latest) && o.terms.Names(k, r)
}

// An Epoch names the last revocation, lift, erasure or step of the clock. The time tells it from one
// at the same position whose commit failed.
type Epoch struct{ pos, time int64 }

func (l *Ledger) loadRevocations(v *ledger.View) (*Revocations, error) {
	var now Epoch
	for r, err := range v.Backward(l.Keys.AllControls) {
		if err != nil {
			return nil, err
		}
		now = Epoch{r.Pos, r.Time.UnixMicro()}
		break
	}
	if r := l.revocations.Load(); r != nil && r.Epoch == now {
		return r, nil
	}

	var revocations []*ledger.Record
	r := &Revocations{Epoch: now, keys: l.Keys, listed: map[int64][]int64{}, active: map[int64]bool{}}
	for record, err := range v.Under(l.Keys.AllRevocations) {
		if err != nil {
			return nil, err
		}
		if record.Kind == ledger.Lift {
			delete(r.active, record.Targets[0])
		} else if record.Kind == ledger.Revoke && !ablate.Off(ablate.Revocation) {
			r.active[record.Pos], revocations = true, append(revocations, record)
		}
	}
	for _, revocation := range revocations {
		if !r.active[revocation.Pos] {
			continue
		}
		for _, pos := range revocation.Targets {
			r.listed[pos] = append(r.listed[pos], revocation.Pos)
		}
		if t := RevocationOf(revocation); t.open() {
			r.open = append(r.open, openRevocation{revocation.Pos, revocation.Time, t})
		}
	}
	var err error
	if r.steps, err = loadSteps(v, l.Keys); err != nil {
		return nil, err
	}
	l.revocations.Store(r)
	return r, nil
}

// Binding returns the revocations that bind a record, which need not be written yet.
func (r *Revocations) Binding(record *ledger.Record) []int64 {
	if len(r.active) == 0 {
		return nil
	}
	bound := slices.Clone(r.listed[record.Pos])
	for _, pos := range record.Under {
		if r.active[pos] {
			bound = append(bound, pos)
		}
	}
	for i := range r.open {
		if open := &r.open[i]; open.matches(r.keys, record) {
			bound = append(bound, open.pos)
		}
	}
	return bound
}

// Inherit puts a record that is not yet written under the revocations that bind its parents.
func (r *Revocations) Inherit(record *ledger.Record, parents []*ledger.Record) {
	for _, p := range parents {
		record.Under = append(record.Under, r.Binding(p)...)
	}
	record.Under = SortedSet(record.Under)
}

// Revoked reports whether any revocation binds a record.
func (r *Revocations) Revoked(record *ledger.Record) bool { return len(r.Binding(record)) > 0 }

// Binds is Revoked for an index, which keeps only a record's position and the revocations that once bound it.
func (r *Revocations) Binds(pos int64, bound []int64) bool {
	return len(r.active) > 0 && (len(r.listed[pos]) > 0 || slices.ContainsFunc(bound, r.InForce))
}

// InForce reports whether the revocation at pos has not been lifted.
func (r *Revocations) InForce(pos int64) bool { return r.active[pos] }
