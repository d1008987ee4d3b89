package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A fact with a subject is listed under that first, and then under its value.
func subjectKey(fact *ledger.Record) ledger.Key { return fact.ValueKeys[0] }
func valueKey(fact *ledger.Record) ledger.Key   { return fact.ValueKeys[1] }

// ofKind finds the facts of one kind about a fact's subject, apart from its amounts, which change often.
func (k *Keys) ofKind(fact *ledger.Record) ledger.Key {
	subject := subjectKey(fact)
	return k.l.Digest("kind", string(subject[:]), string(fact.Detail.Kind))
}

// inSlot reports whether r is a fact of the same subject and kind as another, and is not revoked.
func (snap *Snapshot) inSlot(r, fact *ledger.Record) bool {
	return r.Kind == ledger.Fact && slotOf(r) == slotOf(fact) && !snap.Revocations.Revoked(r)
}

// heldSince returns the record from which a fact's domain has held its value without a break. Expiry is no break.
func (snap *Snapshot) heldSince(fact *ledger.Record) (*ledger.Record, error) {
	since, replacedAt := fact, map[int64]int64{}
	for r, err := range snap.Backward(valueKey(fact)) {
		switch {
		case err != nil:
			return nil, err
		case r.Kind == ledger.Retire:
			replacedAt[r.Targets[0]] = r.Pos
		case r.Pos < since.Pos && r.Detail.Digest == fact.Detail.Digest && snap.inSlot(r, fact):
			if at, replaced := replacedAt[r.Pos]; replaced && at < since.Pos {
				return since, nil
			}
			since = r
		}
	}
	return since, nil
}

// Replaces reports whether a fact's domain held another value for its subject before it, and no longer does.
func (snap *Snapshot) Replaces(fact *ledger.Record) (bool, error) {
	if fact.Detail.Subject == "" {
		return false, nil
	}
	since, err := snap.heldSince(fact)
	if err != nil {
		return false, err
	}
	live, err := snap.Facts(subjectKey(fact))
	if err != nil {
		return false, err
	}
	held := map[ledger.Key]bool{}
	for _, r := range live {
		held[r.Detail.Digest] = true
	}
	// Values that were stated together have one time.
	earlier := func(r *ledger.Record) bool { return r.Pos < since.Pos && !r.Time.Equal(since.Time) }
	former, err := snap.First(subjectKey(fact), func(r *ledger.Record) bool {
		return r.Pos >= since.Pos || earlier(r) && snap.inSlot(r, fact) && r.Detail.Domain == fact.Detail.Domain && !held[r.Detail.Digest]
	})
	if err != nil || former != nil && former.Pos < since.Pos {
		return err == nil, err
	}
	return snap.hadAnotherValue(fact, live, earlier)
}

// Contested reports whether a fact is a remembered approval, and a domain that does not hold its value
// has since given another for its subject.
func (snap *Snapshot) Contested(fact *ledger.Record) (bool, error) {
	if fact.Trust != provenance.UserConfirmed || fact.Detail.Subject == "" {
		return false, nil
	}
	holders, err := snap.Facts(valueKey(fact))
	if err != nil {
		return false, err
	}
	key := snap.Keys.ofKind(fact)
	if !slices.Contains(fact.ValueKeys, key) { // it is from format 1, as the next ones may be
		key = subjectKey(fact)
	}
	for r, err := range snap.Backward(key) {
		if err != nil || r.Pos <= fact.Pos {
			return false, err
		}
		agrees := func(holder *ledger.Record) bool {
			return slotOf(holder) == slotOf(fact) && valueKey(holder) == valueKey(fact) && holder.Detail.Domain == r.Detail.Domain
		}
		if snap.inSlot(r, fact) && !slices.ContainsFunc(holders, agrees) {
			if since, err := snap.heldSince(r); err != nil || since.Pos > fact.Pos {
				return err == nil, err
			}
		}
	}
	return false, nil
}
