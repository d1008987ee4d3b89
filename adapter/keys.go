package adapter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
)

// keys makes the digests that records are found by. They are part of the stored format.
type keys struct {
	l *ledger.Ledger
	// Every record of one sort.
	memories, facts, holds ledger.Key
	control                ledger.Key // revocations, lifts and erasures
	revocations            ledger.Key // revocations and lifts
}

func newKeys(l *ledger.Ledger) keys {
	return keys{l, l.Digest("memories"), l.Digest("facts"), l.Digest("holds"), l.Digest("control"), l.Digest("revocations")}
}

// scope finds every record of a scope.
func (k keys) scope(scope string) ledger.Key { return k.l.Digest("scope", scope) }

// readers finds records of other scopes that draw on this one.
func (k keys) readers(scope ledger.Key) ledger.Key { return k.l.Digest("readers", string(scope[:])) }

func (k keys) conversation(scope, conversation string) ledger.Key {
	return k.l.Digest("conversation", scope, conversation)
}

// point finds a point's label and what retired it. A UUID is its own key, which keeps new ones together in the index.
func (k keys) point(id string) ledger.Key {
	if u, err := uuid.Parse(id); err == nil && len(id) == 36 && id == strings.ToLower(id) {
		return ledger.Key(u)
	}
	return k.l.Digest("point", id)
}

// content is the digest of a point's text and canonical metadata.
func (k keys) content(text string, metadata []byte) ledger.Key {
	return k.l.Digest("content", text, string(metadata))
}

// text finds the scope's memories with this text that cannot vouch.
func (k keys) text(scope, text string) ledger.Key { return k.l.Digest("text", scope, text) }

// name stands for a value in a record's Names.
func (k keys) name(scope string, value prose.Key) ledger.Key {
	return k.l.Digest("name", scope, string(value))
}

// named finds the trusted records that name a value. Amounts count within a conversation.
func (k keys) named(scope, conversation string, value prose.Key) ledger.Key {
	if value.IsAmount() {
		return k.l.Digest("amount", scope, conversation, string(value))
	}
	return k.name(scope, value)
}

// sighted finds the records that show a value to have come from untrusted text.
func (k keys) sighted(scope, conversation string, fold prose.Key) ledger.Key {
	if !fold.IsAmount() {
		conversation = ""
	}
	return k.l.Digest("sighted", scope, conversation, string(fold))
}

// fact finds the facts that hold a value, and what replaced them.
func (k keys) fact(scope string, value prose.Key) ledger.Key {
	return k.l.Digest("fact", scope, string(value))
}

// subject finds the facts about a subject, and what replaced them.
func (k keys) subject(scope string, subject prose.Key) ledger.Key {
	return k.l.Digest("subject", scope, string(subject))
}

// call finds the holds of one exact call.
func (k keys) call(scope, tool, input, policy string) ledger.Key {
	return k.l.Digest("call", scope, tool, input, policy)
}

// hold finds what became of a hold.
func (k keys) hold(pos int64) ledger.Key { return k.l.Digest("hold", recordID(pos)) }

func recordID(pos int64) string { return "r" + strconv.FormatInt(pos, 10) }

func recordIDs(positions []int64) []string {
	var ids []string
	for _, pos := range positions {
		ids = append(ids, recordID(pos))
	}
	return ids
}

func position(id string) (int64, bool) {
	digits, ok := strings.CutPrefix(id, "r")
	pos, err := strconv.ParseUint(digits, 10, 63)
	return int64(pos), ok && err == nil
}

// find returns the record with a record's or a point's ID.
func (v *view) find(id string) (*ledger.Record, error) {
	if pos, ok := position(id); ok && pos < v.Size() {
		return v.Get(pos)
	}
	s, err := v.stored(id)
	if err == nil && s.Record == nil {
		err = notFound("memory or record", id)
	}
	return s.Record, err
}

// findKind is find for a record of one kind that is not erased.
func (v *view) findKind(kind ledger.Kind, what, id string) (*ledger.Record, error) {
	r, err := v.find(id)
	if err == nil && (r.Kind != kind || r.Erased) {
		return nil, notFound(what, id)
	}
	return r, err
}

func (v *view) getAll(positions []int64) ([]*ledger.Record, error) {
	records := make([]*ledger.Record, len(positions))
	for i, pos := range positions {
		var err error
		if records[i], err = v.Get(pos); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func sortedSet(positions []int64) []int64 {
	slices.Sort(positions)
	return slices.Compact(positions)
}

func keySet(keys []ledger.Key) []ledger.Key {
	slices.SortFunc(keys, compareKeys)
	return slices.Compact(keys)
}

func compareKeys(a, b ledger.Key) int { return slices.Compare(a[:], b[:]) }
