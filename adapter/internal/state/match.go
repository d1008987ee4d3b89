package state

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// call finds the holds of a call in its conversation, however its JSON is spelled.
func (k *Keys) call(v Verdict, policy string) ledger.Key {
	return k.l.Digest("parsed call", v.Scope, v.Conversation, v.Tool, parsed(v.Input), policy)
}

// exactCall finds the holds that the first release stored, by scope and exact bytes.
func (k *Keys) exactCall(v Verdict, policy string) ledger.Key {
	return k.l.Digest("call", v.Scope, v.Tool, v.Input, policy)
}

// parsed returns the same text for JSON objects that differ only in spacing, escapes and the
// order of keys. Numbers keep their spelling: a tool may refuse 5.0 where it takes 5, or round
// a long one. Any other input stands for itself.
func parsed(input string) string {
	if !strings.HasPrefix(input, "{") {
		return input
	}
	value := jsontext.Value(input)
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false)) != nil {
		return input
	}
	return string(value)
}

// MatchHold sets a verdict's CallDigest, and returns the newest hold of the same call, if there is one.
// If that is approved, the verdict takes its Input, so that the tool gets the bytes that the person saw.
func (snap *Snapshot) MatchHold(v *Verdict, policy string) (Hold, error) {
	var h Hold
	if snap.Keys.l.Migrated() {
		v.CallDigest = snap.Keys.exactCall(*v, policy)
		var err error
		if h, err = snap.LatestHold(v.CallDigest); err != nil {
			return Hold{}, err
		}
	}
	if !h.Open() {
		v.CallDigest = snap.Keys.call(*v, policy)
		if newer, err := snap.LatestHold(v.CallDigest); err != nil {
			return Hold{}, err
		} else if newer.Record != nil {
			h = newer
		}
	}
	if h.State != api.Approved {
		return h, nil
	}
	held, err := snap.Get(h.VerdictPos())
	if err != nil {
		return Hold{}, err
	}
	v.Input = VerdictOf(held).Input
	return h, nil
}

// JudgedUnder reports whether a verdict that held its call was given under this policy.
func (k *Keys) JudgedUnder(v Verdict, policy string) bool {
	return v.CallDigest == k.call(v, policy) || v.CallDigest == k.exactCall(v, policy)
}
