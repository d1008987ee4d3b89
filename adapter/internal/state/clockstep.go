package state

import (
	"slices"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

// When a batch finds the last records dated well ahead of its own clock, nobody can tell which of the
// two clocks was wrong. So the later date is believed only for the scopes that it was used on: what had
// expired for them stays expired, and no other scope is touched. A step record lists the last such
// record of each scope.

// Bounds on the work that a step can cause.
const (
	maxStepRecords = 10_000 // read back from one step
	maxSteps       = 100    // heeded, newest first
)

// steps holds, by scope, the records that were dated ahead of a later step.
type steps map[ledger.Key][]dated

type dated struct{ pos, micros int64 }

// passed reports whether the scope has seen a time, after the record at pos was written.
func (s steps) passed(scope ledger.Key, pos, micros int64) bool {
	return slices.ContainsFunc(s[scope], func(d dated) bool { return d.pos > pos && d.micros >= micros })
}

func (snap *Snapshot) isAhead(t time.Time) bool { return t.Sub(snap.Time) > maxSkew }

// recordStep appends a step record. It is a control record, so that every process loads it.
func (b *Batch) recordStep() error {
	step := &ledger.Record{Kind: ledger.Source, Keys: []ledger.Key{b.Keys.AllControls, b.Keys.clockSteps()}, Detail: ledger.Detail{Source: "clock"}}
	seen := map[ledger.Key]bool{{}: true}
	for r, err := range b.Scan(b.Size()-1, true) {
		if err != nil {
			return err
		}
		if !b.isAhead(r.Time) || b.Size()-r.Pos > maxStepRecords {
			break
		}
		if !seen[r.Scope] {
			seen[r.Scope] = true
			step.Targets = append(step.Targets, r.Pos)
		}
	}
	b.Add(step)
	return nil
}

func (k *Keys) clockSteps() ledger.Key { return k.l.Digest("clock steps") }

func loadSteps(v *ledger.View, keys *Keys) (steps, error) {
	all, n := steps{}, 0
	for step, err := range v.Backward(keys.clockSteps()) {
		if err != nil {
			return nil, err
		}
		for _, pos := range step.Targets {
			r, err := v.Get(pos)
			if err != nil {
				return nil, err
			}
			all[r.Scope] = append(all[r.Scope], dated{pos, r.Time.UnixMicro()})
		}
		if n++; n == maxSteps {
			break
		}
	}
	return all, nil
}

// Survey returns a test of which written records the terms cover, to be called in the order of the log.
// A record whose date cannot be right is covered if it may have been written in the terms' range.
func (l *Ledger) Survey(t *Revocation) func(*ledger.Record) bool {
	var latest time.Time // of the dates so far that could be right
	return func(r *ledger.Record) bool {
		now := l.clock.host()
		ahead := r.Time.Sub(now) > time.Second
		behind := latest.Sub(r.Time) > time.Hour // a run's texts are written later than they are dated, but seldom by so much
		if !ahead && r.Time.After(latest) {
			latest = r.Time
		}
		if (ahead || behind) && t.overlaps(latest, now) {
			return t.Names(l.Keys, r)
		}
		return t.Matches(l.Keys, r)
	}
}
