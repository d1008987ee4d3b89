package state

import (
	"slices"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Whether a value was born untrusted depends on who named it first, however long ago. So when a record
// expires, each key under which it came first goes into a marks record: ValueKeys[i] leads to Targets[i].

// maxMarksPerRecord keeps a record quick to read and to search.
const maxMarksPerRecord = 256

// markOf returns the key of the marks for a key. It is next to that key in the index.
func markOf(key ledger.Key, revoked bool) ledger.Key {
	if key[len(key)-1] ^= 1; revoked {
		key[len(key)-1] ^= 2
	}
	return key
}

// formerValues has a mark for each value that a fact's domain once held in its slot.
func (k *Keys) formerValues(fact *ledger.Record) ledger.Key {
	subject := subjectKey(fact)
	return k.l.Digest("former", string(subject[:]), fact.Detail.Domain, string(fact.Detail.Kind))
}

// firstMarked returns the first wanted record that has expired and left a mark, or nil.
// It has its scope, and no other detail.
func (snap *Snapshot) firstMarked(mark ledger.Key, wanted func(*ledger.Record) bool) (*ledger.Record, error) {
	for marks, err := range snap.Under(mark) {
		if err != nil {
			return nil, err
		}
		for i, key := range marks.ValueKeys {
			if key != mark {
				continue
			}
			stored, err := snap.Get(marks.Targets[i])
			if err != nil {
				return nil, err
			}
			r := *stored
			if r.Detail.Scope = marks.Detail.Scope; wanted(&r) {
				return &r, nil
			}
		}
	}
	return nil, nil
}

func anyRecord(*ledger.Record) bool { return true }

func older(a, b *ledger.Record) *ledger.Record {
	if a == nil || b != nil && b.Pos < a.Pos {
		return b
	}
	return a
}

// FirstEver is First for a key that restricts. Any expired record counts too.
func (snap *Snapshot) FirstEver(key ledger.Key, wanted func(*ledger.Record) bool) (*ledger.Record, error) {
	first, err := snap.First(key, wanted)
	for _, revoked := range [...]bool{false, true} {
		if err == nil {
			var marked *ledger.Record
			marked, err = snap.firstMarked(markOf(key, revoked), anyRecord)
			first = older(first, marked)
		}
	}
	return first, err
}

// FirstUnrevoked is First for a key that grants. An expired record counts too, unless it was revoked.
func (snap *Snapshot) FirstUnrevoked(key ledger.Key, wanted func(*ledger.Record) bool) (*ledger.Record, error) {
	counts := func(r *ledger.Record) bool { return wanted(r) && !snap.Revocations.Revoked(r) }
	first, err := snap.First(key, counts)
	if err != nil {
		return nil, err
	}
	marked, err := snap.firstMarked(markOf(key, false), counts)
	return older(first, marked), err
}

// markedKeys returns the keys under which an expiring record leaves a mark if it is the first.
func (snap *Snapshot) markedKeys(r *ledger.Record) []ledger.Key {
	switch r.Kind {
	case ledger.Memory, ledger.Source, ledger.Verdict, ledger.Decline:
		return r.ValueKeys
	case ledger.Fact:
		if r.Detail.Kind == provenance.Amount || snap.Revocations.Revoked(r) {
			return nil
		} else if r.Detail.Subject == "" {
			return r.ValueKeys[:1]
		}
		return []ledger.Key{valueKey(r), r.Detail.Digest}
	}
	return nil
}

// WarmMarks loads what leaveMarks will look up, so that it holds the lock less long.
func (snap *Snapshot) WarmMarks(records []*ledger.Record) error {
	var keys []ledger.Key
	for _, r := range records {
		keys = append(keys, snap.markedKeys(r)...)
	}
	return snap.Prefetch(keys)
}

// leaveMarks appends the marks of records that are about to expire, which come oldest first.
func (b *Batch) leaveMarks(records []*ledger.Record) error {
	var all []*ledger.Record
	open, left := map[string]*ledger.Record{}, map[ledger.Key]bool{}
	leave := func(r *ledger.Record, mark ledger.Key) {
		marks := open[r.Detail.Scope]
		if marks == nil || len(marks.Targets) == maxMarksPerRecord {
			marks = b.Keys.newRecord(ledger.Marks, r.Detail.Scope, ledger.Detail{})
			open[r.Detail.Scope], all = marks, append(all, marks)
		}
		marks.ValueKeys, marks.Targets, left[mark] = append(marks.ValueKeys, mark), append(marks.Targets, r.Pos), true
	}
	for _, r := range records {
		revoked := b.Revocations.Revoked(r)
		for _, key := range b.markedKeys(r) {
			mark := markOf(key, revoked)
			earlier, err := b.firstMarked(mark, func(e *ledger.Record) bool { return e.Pos < r.Pos })
			if err != nil {
				return err
			}
			if earlier != nil || left[mark] {
				continue
			}
			if leave(r, mark); r.Kind == ledger.Fact && key == r.Detail.Digest {
				leave(r, b.Keys.formerValues(r))
			}
		}
	}
	for _, marks := range all {
		b.Add(marks)
	}
	return nil
}

// MarkWritten leaves the marks of calls that are about to be forgotten, unless their whole scope is. What a
// tainted run wrote into a tool is still there, and must not come back as a listed author's word or a page's link.
func (b *Batch) MarkWritten(records []*ledger.Record, whole ledger.Key) error {
	return b.leaveMarks(slices.DeleteFunc(slices.Clone(records), func(r *ledger.Record) bool {
		return r.Kind != ledger.Verdict || !r.Detail.Traced || r.Scope == whole
	}))
}

// hadAnotherValue reports whether an expired fact that is wanted held a value in a fact's slot that none of live holds.
func (snap *Snapshot) hadAnotherValue(fact *ledger.Record, live []*ledger.Record, wanted func(*ledger.Record) bool) (bool, error) {
	slot := snap.Keys.formerValues(fact)
	if some, err := snap.firstMarked(slot, wanted); some == nil {
		return false, err
	}
	var held []int64
	for _, r := range live {
		first, err := snap.firstMarked(markOf(r.Detail.Digest, false), anyRecord)
		if err != nil {
			return false, err
		} else if first != nil {
			held = append(held, first.Pos)
		}
	}
	other, err := snap.firstMarked(slot, func(r *ledger.Record) bool { return wanted(r) && !slices.Contains(held, r.Pos) })
	return other != nil, err
}
