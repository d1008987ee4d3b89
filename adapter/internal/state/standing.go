package state

import (
	"slices"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

// A key's history grows each time that a value changes. So that reading it does not, a roster lists the
// facts that stood under the key at some size of the log, and a reader goes back only as far as that.

// minPassed is how many records a reader passes over before a roster is worth writing.
const minPassed = 32

// A term is a fact that nothing has replaced, with the record that says when it expires: itself or a renewal.
type term struct{ fact, until *ledger.Record }

// unreplaced returns the facts under a subject's or a value's key that nothing has replaced, oldest
// first. Revoked ones are among them, and expired ones may be.
func (snap *Snapshot) unreplaced(key ledger.Key) ([]term, error) {
	var newest, roster *ledger.Record
	var positions []int64
	read, replaced := 0, map[int64]bool{}
	for r, err := range snap.Backward(key) {
		if err != nil {
			return nil, err
		}
		if roster != nil && r.Pos < roster.Detail.Covers {
			break
		}
		if read++; newest == nil {
			newest = r
		}
		switch {
		case r.Kind == ledger.Fact:
			positions = append(positions, r.Pos)
		case r.Kind == ledger.Retire:
			replaced[r.Targets[0]] = true
		case r.Kind == ledger.Roster && roster == nil:
			roster, positions, read = r, append(positions, r.Targets...), read+len(r.Targets)
		}
	}
	if newest == nil {
		return nil, nil
	}
	facts, err := snap.GetAll(slices.DeleteFunc(SortedSet(positions), func(pos int64) bool { return replaced[pos] }))
	if err != nil {
		return nil, err
	}
	terms, err := snap.termsOf(facts)
	if err == nil && read > minPassed {
		snap.considerRoster(key, terms, newest, read)
	}
	return terms, err
}

func (snap *Snapshot) termsOf(facts []*ledger.Record) ([]term, error) {
	terms := make([]term, 0, len(facts))
	for _, fact := range facts {
		if fact.Erased {
			continue
		}
		until, err := snap.lastRenewal(fact)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term{fact, until})
	}
	return terms, nil
}

// considerRoster notes a roster for the batch to append, if most of what was read is of no more use.
func (snap *Snapshot) considerRoster(key ledger.Key, terms []term, newest *ledger.Record, read int) {
	// Going by the log's own dates too, a host with a wrong clock leaves out nothing.
	longAgo := newest.Time.Add(-time.Hour).UnixMicro()
	var standing []int64
	for _, t := range terms {
		if !snap.Expired(t.until) || t.until.Detail.Expires > longAgo {
			standing = append(standing, t.fact.Pos)
		}
	}
	if snap.rosters != nil && read-len(standing) > max(minPassed, len(standing)) {
		r := snap.Keys.newRecord(ledger.Roster, newest.Detail.Scope, ledger.Detail{Covers: snap.Size()})
		r.Targets, r.ValueKeys, snap.rosters[key] = standing, []ledger.Key{key}, r
	}
}

// Facts returns the live facts under a subject's or a value's key, oldest first.
func (snap *Snapshot) Facts(key ledger.Key) ([]*ledger.Record, error) {
	terms, err := snap.unreplaced(key)
	var live []*ledger.Record
	for _, t := range terms {
		if snap.live(t) {
			live = append(live, t.fact)
		}
	}
	return live, err
}

func (snap *Snapshot) live(t term) bool {
	return !snap.Expired(t.until) && !snap.Revocations.Revoked(t.fact)
}

// FirstFact returns the oldest fact under a key that is not revoked, live or not. It may be nil.
func (snap *Snapshot) FirstFact(key ledger.Key) (*ledger.Record, error) {
	return snap.FirstUnrevoked(key, func(r *ledger.Record) bool { return r.Kind == ledger.Fact })
}
