package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A tenure is an unbroken time for which one domain held one value for a subject.
type tenure struct {
	first, last *ledger.Record // the fact and its latest renewal
	ended, live bool           // one that has only expired is neither
}

// A fact with a subject is listed under that first, and then under its value.
func subjectKey(fact *ledger.Record) ledger.Key { return fact.ValueKeys[0] }
func valueKey(fact *ledger.Record) ledger.Key   { return fact.ValueKeys[1] }

// succession returns every value of its kind that a fact's subject has had, oldest first, revoked ones aside.
func (snap *Snapshot) succession(fact *ledger.Record) (all []tenure, err error) {
	latest, byPos := map[ledger.Key]int{}, map[int64]int{} // places in all
	for r, err := range snap.Under(subjectKey(fact)) {
		switch {
		case err != nil:
			return nil, err
		case r.Kind == ledger.Retire:
			if i, ok := byPos[r.Targets[0]]; ok && all[i].last.Pos == r.Targets[0] {
				all[i].ended, all[i].live = true, false
			}
		case r.Kind == ledger.Fact && subjectKey(r) == subjectKey(fact) && r.Detail.Kind == fact.Detail.Kind && !snap.Revocations.Revoked(r):
			i, ok := latest[r.Detail.Digest]
			if !ok || all[i].ended {
				i, all = len(all), append(all, tenure{first: r})
			}
			all[i].last, all[i].live = r, !snap.Expired(r)
			latest[r.Detail.Digest], byPos[r.Pos] = i, i
		}
	}
	return all, nil
}

// Replaces reports whether a fact's domain held another value for its subject before it, and no longer does.
func (snap *Snapshot) Replaces(fact *ledger.Record) (bool, error) {
	all, err := snap.succession(fact)
	all = slices.DeleteFunc(all, func(t tenure) bool { return t.first.Detail.Domain != fact.Detail.Domain })
	since, live := fact, map[ledger.Key]bool{}
	for _, t := range all {
		if t.live {
			live[valueKey(t.first)] = true
		}
		if t.first.Pos <= fact.Pos && valueKey(t.first) == valueKey(fact) {
			since = t.first
		}
	}
	// Values that were stated together have one time.
	return slices.ContainsFunc(all, func(t tenure) bool {
		return t.first.Pos < since.Pos && !t.first.Time.Equal(since.Time) && !live[valueKey(t.first)]
	}), err
}

// Contested reports whether a fact is a remembered approval, and a domain that does not hold its value
// has since given another for its subject.
func (snap *Snapshot) Contested(fact *ledger.Record) (bool, error) {
	if fact.Trust != provenance.UserConfirmed || fact.Detail.Subject == "" {
		return false, nil
	}
	all, err := snap.succession(fact)
	agree := map[string]bool{}
	for _, t := range all {
		if t.live && valueKey(t.first) == valueKey(fact) {
			agree[t.first.Detail.Domain] = true
		}
	}
	return slices.ContainsFunc(all, func(t tenure) bool { return t.first.Pos > fact.Pos && !agree[t.first.Detail.Domain] }), err
}
