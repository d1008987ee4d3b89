package state

import (
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Queue gives a held call a hold, unless it has an open one. It returns none if the call rests on something revoked.
func (b *Batch) Queue(verdict *ledger.Record, latest Hold, ttl time.Duration) (Hold, error) {
	if latest.Open() {
		return latest, nil
	}
	support, err := b.GetAll(verdict.Targets)
	if err != nil {
		return Hold{}, err
	}
	support = append(support, verdict)
	if slices.ContainsFunc(support, b.Revocations.Revoked) {
		return Hold{}, nil
	}
	if latest.State == api.Lapsed { // or lifting the revocation would open two holds for one call
		b.Decline(latest, "")
	}
	v := VerdictOf(verdict)
	r := b.Keys.newRecord(ledger.Hold, v.Scope, ledger.Detail{Tool: v.Tool, Expires: microsOf(b.Time.Add(ttl))})
	r.Targets = []int64{verdict.Pos}
	r.Keys = append(r.Keys, b.Keys.AllHolds)
	r.ValueKeys = []ledger.Key{v.CallDigest}
	return Hold{Record: b.Add(r, support...), State: api.Pending}, nil
}

// Approve appends a person's approval, and returns its record.
func (b *Batch) Approve(h Hold, by string) *ledger.Record {
	return b.step(ledger.Approve, h, ledger.Detail{By: by})
}

// Decline closes a hold without running its call.
func (b *Batch) Decline(h Hold, by string) { b.step(ledger.Decline, h, ledger.Detail{By: by}) }

// Declined finds the declines of calls in which a value lacked support. Amounts count within a conversation.
func (k *Keys) Declined(scope, conversation string, fold prose.Key) ledger.Key {
	if !fold.IsAmount() {
		conversation = ""
	}
	return k.l.Digest("declined", scope, conversation, string(fold))
}

// DeclineValues is Decline for a person's no: the values that lacked support are born untrusted from then on.
func (b *Batch) DeclineValues(h Hold, by, reason string, verdict Verdict) {
	r := b.newStep(ledger.Decline, h, ledger.Detail{By: by, Reason: reason})
	for _, f := range verdict.Findings {
		for _, value := range append(prose.Parts(f.Value), prose.Parse(f.Kind, f.Value)) {
			if value.Valid() {
				r.ValueKeys = append(r.ValueKeys, b.Keys.Declined(verdict.Scope, verdict.Conversation, value.Fold))
			}
		}
	}
	r.ValueKeys = KeySet(r.ValueKeys)
	b.Add(r, h.Record)
}

// Use closes a hold whose call the verdict lets run.
func (b *Batch) Use(h Hold, verdict *ledger.Record) { b.step(ledger.Use, h, ledger.Detail{}, verdict) }

// Finish records how a used hold's call ended.
func (b *Batch) Finish(h Hold, outcome api.ApprovalState) {
	b.step(ledger.Finish, h, ledger.Detail{Outcome: string(outcome)})
}

func (b *Batch) step(kind ledger.Kind, h Hold, d ledger.Detail, causes ...*ledger.Record) *ledger.Record {
	return b.Add(b.newStep(kind, h, d), append(causes, h.Record)...)
}

func (b *Batch) newStep(kind ledger.Kind, h Hold, d ledger.Detail) *ledger.Record {
	hold := h.Record
	d.Tool = hold.Detail.Tool
	r := b.Keys.newRecord(kind, hold.Detail.Scope, d)
	r.Targets, r.Keys = []int64{hold.Pos}, append(r.Keys, b.Keys.Hold(hold.Pos))
	if kind == ledger.Approve {
		r.Trust = provenance.UserConfirmed
	}
	return r
}
