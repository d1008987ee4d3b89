package state

import (
	"slices"
	"strings"
	"uuid"

	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
)

// Keys makes the digests that records are found by. They are part of the stored format.
type Keys struct {
	l *ledger.Ledger

	// Each of these finds every record of one sort.
	AllMemories    ledger.Key
	AllFacts       ledger.Key
	AllHolds       ledger.Key
	AllControls    ledger.Key // revocations, lifts and erasures
	AllRevocations ledger.Key // revocations and lifts
}

func newKeys(l *ledger.Ledger) *Keys {
	return &Keys{l, l.Digest("memories"), l.Digest("facts"), l.Digest("holds"), l.Digest("control"), l.Digest("revocations")}
}

// Scope finds every record of a scope.
func (k *Keys) Scope(scope string) ledger.Key { return k.l.Digest("scope", scope) }

// Readers finds records of other scopes that draw on this one.
func (k *Keys) Readers(scope ledger.Key) ledger.Key { return k.l.Digest("readers", string(scope[:])) }

// Conversation finds a conversation's messages, and the records that set its history.
func (k *Keys) Conversation(scope, conversation string) ledger.Key {
	return k.l.Digest("conversation", scope, conversation)
}

// Point finds a point's label and what retired it. A UUID is its own key, which keeps new ones together in the index.
func (k *Keys) Point(id string) ledger.Key {
	if u, err := uuid.Parse(id); err == nil && len(id) == 36 && id == strings.ToLower(id) {
		return ledger.Key(u)
	}
	return k.l.Digest("point", id)
}

// Content is the digest of a point's text and canonical metadata.
func (k *Keys) Content(text string, metadata []byte) ledger.Key {
	return k.l.Digest("content", text, string(metadata))
}

// Text finds the scope's memories with this text that cannot vouch.
func (k *Keys) Text(scope, text string) ledger.Key { return k.l.Digest("text", scope, text) }

// Name stands for a value in a record's Names.
func (k *Keys) Name(scope string, value prose.Key) ledger.Key {
	return k.l.Digest("name", scope, string(value))
}

// Named finds the trusted records that name a value. Amounts count within a conversation.
func (k *Keys) Named(scope, conversation string, value prose.Key) ledger.Key {
	if value.IsAmount() {
		return k.l.Digest("amount", scope, conversation, string(value))
	}
	return k.Name(scope, value)
}

// Sighted finds the records that show a value to have come from untrusted text.
func (k *Keys) Sighted(scope, conversation string, fold prose.Key) ledger.Key {
	if !fold.IsAmount() {
		conversation = ""
	}
	return k.l.Digest("sighted", scope, conversation, string(fold))
}

// Sightings returns the keys under which a value can have been sighted, in either format of the ledger.
func (k *Keys) Sightings(scope, conversation string, value prose.Value) []ledger.Key {
	keys := []ledger.Key{k.Sighted(scope, conversation, value.Fold)}
	if k.l.Migrated() && value.FormerFold() != value.Fold {
		keys = append(keys, k.Sighted(scope, conversation, value.FormerFold()))
	}
	return keys
}

// Fact finds the facts that hold a value, and what replaced them.
func (k *Keys) Fact(scope string, value prose.Key) ledger.Key {
	return k.l.Digest("fact", scope, string(value))
}

// Subject finds the facts about a subject, and what replaced them.
func (k *Keys) Subject(scope string, subject prose.Key) ledger.Key {
	return k.l.Digest("subject", scope, string(subject))
}

// Hold finds what became of a hold.
func (k *Keys) Hold(pos int64) ledger.Key { return k.l.Digest("hold", ID(pos)) }

// Statement is equal for facts in which one domain says the same thing.
func (k *Keys) Statement(scope, domain string, subject prose.Key, value prose.Value) ledger.Key {
	return k.l.Digest("statement", scope, domain, string(subject), string(value.Kind), string(value.Key))
}

// KeySet sorts keys in place and drops repeats.
func KeySet(keys []ledger.Key) []ledger.Key {
	slices.SortFunc(keys, CompareKeys)
	return slices.Compact(keys)
}

// CompareKeys is the order of a KeySet.
func CompareKeys(a, b ledger.Key) int { return slices.Compare(a[:], b[:]) }
