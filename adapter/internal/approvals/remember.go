package approvals

import (
	"cmp"
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// rememberFor is how long a remembered value lasts, unless the approver says otherwise.
const rememberFor = 400 * 24 * time.Hour

// remember makes an approved call's values user-confirmed facts about the subject that the approver names.
func remember(b *state.Batch, verdict state.Verdict, approval *ledger.Record, d api.Decision) error {
	var statements []gate.Statement
	for _, value := range verdict.Values {
		statements = append(statements, gate.Statement{Subject: d.Remember, Value: prose.Parse(value.Kind, value.Value)})
	}
	_, err := b.State(state.FactSource{
		Scope:   verdict.Scope,
		Channel: api.Channel{Source: "approval:" + d.By, Domain: "approval", Trust: provenance.UserConfirmed},
		Expires: b.Time.Add(cmp.Or(d.For, rememberFor)),
		Causes:  []*ledger.Record{approval},
	}, statements)
	return err
}

// Remembered returns the facts that a hold's approval stated, which follow it in the log.
func Remembered(snap *state.Snapshot, h state.Hold) (facts []*ledger.Record, err error) {
	for pos := h.ApprovedAt + 1; h.ApprovedAt != 0 && pos < snap.Size(); pos++ {
		r, err := snap.Get(pos)
		if err != nil {
			return nil, err
		}
		if r.Kind == ledger.Fact && slices.Contains(r.Parents, h.ApprovedAt) {
			facts = append(facts, r)
		} else if r.Kind != ledger.Retire {
			break
		}
	}
	return facts, nil
}

// unremember revokes the facts that an approval stated.
func unremember(b *state.Batch, h state.Hold, by string) error {
	facts, err := Remembered(b.Snapshot, h)
	if len(facts) > 0 {
		b.Revoke(state.Revocation{By: by, Reason: "the approval was taken back"}, state.Positions(facts))
	}
	return err
}
