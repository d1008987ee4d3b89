package state

import (
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// reasonExpiry is the reason of an erasure that goes by age.
const reasonExpiry = "retention"

// DatedBefore keeps the records that are older than a time.
func DatedBefore(records []*ledger.Record, t time.Time) []*ledger.Record {
	return slices.DeleteFunc(records, func(r *ledger.Record) bool { return !r.Time.Before(t) })
}

// Expirable returns those of some old records, which come oldest first, that nothing still needs.
func (snap *Snapshot) Expirable(old []*ledger.Record) ([]*ledger.Record, error) {
	e := expiry{Snapshot: snap, live: map[ledger.Key][]int64{}}
	for _, r := range old {
		needed, err := e.needed(r)
		if err != nil {
			return nil, err
		}
		if !needed {
			e.going = append(e.going, r)
		}
	}
	return e.going, nil
}

type expiry struct {
	*Snapshot
	going []*ledger.Record
	live  map[ledger.Key][]int64 // the positions of the live facts under a key
}

// needed reports whether a record is part of how things stand, and so is kept whatever its age.
func (e *expiry) needed(r *ledger.Record) (bool, error) {
	snap := e.Snapshot
	switch r.Kind {
	case ledger.Erase, ledger.Marks:
		return true, nil
	case ledger.Revoke:
		return snap.Revocations.InForce(r.Pos), nil
	case ledger.Renew:
		return !snap.Expired(r), nil
	case ledger.Fact:
		return e.stillVouches(r)
	case ledger.Retire: // a fact that lost this would stand again
		if len(r.ValueKeys) == 0 || slices.ContainsFunc(e.going, func(g *ledger.Record) bool { return g.Pos == r.Targets[0] }) {
			return false, nil
		}
		fact, err := snap.Get(r.Targets[0])
		return err == nil && !fact.Erased, err
	case ledger.Memory:
		if !IsNote(r) {
			return false, nil
		}
		note, err := snap.PointOf(r)
		return note.Live(), err
	case ledger.Verdict:
		if r.Detail.Outcome == string(gate.Allow) {
			return false, nil
		}
		h, err := snap.LatestHold(r.Detail.Digest)
		return h.unfinished() && h.VerdictPos() == r.Pos, err
	case ledger.Hold:
		h, err := snap.Hold(r)
		return h.unfinished(), err
	case ledger.Approve:
		hold, err := snap.Get(r.Targets[0])
		if err != nil {
			return false, err
		}
		return e.needed(hold)
	}
	return false, nil
}

// unfinished reports whether a hold's call can still run, or is running with nobody knowing how it ended.
func (h Hold) unfinished() bool { return h.Open() || h.State == api.Started }

// stillVouches reports whether a fact is live. A contested one must go before what contests it does.
func (e *expiry) stillVouches(fact *ledger.Record) (bool, error) {
	key := slotOf(fact).key
	if e.live[key] == nil {
		facts, err := e.Facts(key)
		if err != nil {
			return false, err
		}
		e.live[key] = Positions(facts)
	}
	if _, stands := slices.BinarySearch(e.live[key], fact.Pos); !stands {
		return false, nil
	}
	contested, err := e.Contested(fact)
	return !contested, err
}

// Expire erases records by age, and leaves their marks. It returns nil if they are all erased already.
func (b *Batch) Expire(positions []int64, by string) (*ledger.Record, error) {
	records, err := b.GetAll(positions)
	if records = slices.DeleteFunc(records, func(r *ledger.Record) bool { return r.Erased }); len(records) == 0 {
		return nil, err
	}
	if err := b.leaveMarks(records); err != nil {
		return nil, err
	}
	return b.control(ledger.Erase, ledger.Detail{By: by, Reason: reasonExpiry}, Positions(records)), nil
}

// ForgotSince reports whether anything has been erased since an epoch, other than by age.
func (snap *Snapshot) ForgotSince(e Epoch) (bool, error) {
	for r, err := range snap.Backward(snap.Keys.AllControls) {
		if err != nil || e == (Epoch{r.Pos, r.Time.UnixMicro()}) {
			return false, err
		}
		if r.Kind == ledger.Erase && r.Detail.Reason != reasonExpiry {
			return true, nil
		}
	}
	return false, nil
}
