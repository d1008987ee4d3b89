package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An entry is a hold and what has become of it. The zero entry is none.
type entry struct {
	hold           *ledger.Record // Targets is the verdict that held the call
	state          api.ApprovalState
	by             string
	decision, used int64 // the positions of the approval and of its use
}

func (v *view) entry(hold *ledger.Record) (entry, error) {
	e, withdrawn := entry{hold: hold, state: api.Pending}, hold.Erased || v.rules.revoked(hold)
	for r, err := range v.Under(v.keys.hold(hold.Pos)) {
		if err != nil {
			return entry{}, err
		}
		switch r.Kind {
		case ledger.Approve:
			e.state, e.by, e.decision = api.Approved, r.Detail.By, r.Pos
			withdrawn = withdrawn || v.rules.revoked(r)
		case ledger.Decline:
			e.state, e.by = api.Declined, r.Detail.By
		case ledger.Use:
			e.state, e.used = api.Started, r.Pos
		case ledger.Finish:
			e.state = api.ApprovalState(r.Detail.Outcome)
		}
	}
	switch {
	case !e.open():
	case withdrawn:
		e.state = api.Lapsed
	case v.expired(hold):
		e.state = api.Expired
	}
	return e, nil
}

func (e entry) open() bool { return e.state == api.Pending || e.state == api.Approved }

func (e entry) unusable() error {
	return fmt.Errorf("%w: %s is %s", api.ErrNotUsable, recordID(e.hold.Pos), e.state)
}

// latestHold returns the newest entry for an exact call. No older one can be open.
func (v *view) latestHold(call ledger.Key) (entry, error) {
	for hold, err := range v.Backward(call) {
		if err != nil {
			return entry{}, err
		}
		return v.entry(hold)
	}
	return entry{}, nil
}

// queue gives a held call an entry, unless it has an open one or rests on something revoked.
func (b *batch) queue(verdict *ledger.Record, latest entry) (entry, error) {
	if latest.open() {
		return latest, nil
	}
	support, err := b.getAll(verdict.Targets)
	if support = append(support, verdict); err != nil || slices.ContainsFunc(support, b.rules.revoked) {
		return entry{}, err
	}
	if latest.state == api.Lapsed { // or lifting the revocation would open two entries for one call
		b.advance(ledger.Decline, latest.hold, "")
	}
	hold := b.record(ledger.Hold, verdict.Detail.Scope, ledger.Detail{Tool: verdict.Detail.Tool, Expires: microsOf(b.time.Add(b.config.ApprovalTTL))})
	hold.Targets, hold.Keys, hold.ValueKeys = []int64{verdict.Pos}, append(hold.Keys, b.keys.holds), []ledger.Key{verdict.Detail.Digest}
	return entry{hold: b.add(hold, support...), state: api.Pending}, nil
}

// advance appends the next step of a hold, and returns the hold.
func (b *batch) advance(kind ledger.Kind, hold *ledger.Record, by string, causes ...*ledger.Record) *ledger.Record {
	b.step(kind, hold, ledger.Detail{By: by}, causes...)
	return hold
}

func (b *batch) step(kind ledger.Kind, hold *ledger.Record, d ledger.Detail, causes ...*ledger.Record) *ledger.Record {
	d.Tool = hold.Detail.Tool
	r := b.record(kind, hold.Detail.Scope, d)
	r.Targets, r.Keys = []int64{hold.Pos}, append(r.Keys, b.keys.hold(hold.Pos))
	if kind == ledger.Approve {
		r.Trust = provenance.UserConfirmed
	}
	return b.add(r, append(causes, hold)...)
}

func (v *view) approval(e entry) (api.Approval, error) {
	verdict, err := v.Get(e.hold.Targets[0])
	if err != nil {
		return api.Approval{}, err
	}
	d := &verdict.Detail
	findings, err := v.findings(verdict)
	return api.Approval{
		ID: recordID(e.hold.Pos), State: e.state, Scope: d.Scope, Conversation: d.Conversation, Tool: d.Tool, Input: d.Input,
		Risk: d.Risk, Reason: d.Reason, Findings: findings, Verdict: recordID(verdict.Pos),
		Time: e.hold.Time.UTC(), Expires: timeOf(e.hold.Detail.Expires), By: e.by,
	}, err
}

// change runs f on a hold's entry in one transaction, and returns the entry as it then is.
func (m *Monitor) change(ctx context.Context, id string, f func(b *batch, e entry, verdict *ledger.Record) error) (a api.Approval, err error) {
	err = m.update(ctx, func(b *batch) error {
		hold, err := b.findKind(ledger.Hold, "held call", id)
		if err != nil {
			return err
		}
		verdict, err := b.Get(hold.Targets[0])
		if err != nil {
			return err
		}
		e, err := b.entry(hold)
		if err != nil {
			return err
		}
		if err := f(b, e, verdict); err != nil {
			return err
		}
		if e, err = b.entry(hold); err == nil {
			a, err = b.approval(e)
		}
		return err
	})
	if err != nil {
		return api.Approval{}, classify(err)
	}
	return a, nil
}

// Hold implements api.Approvals.
func (m *Monitor) Hold(ctx context.Context, id string) (a api.Approval, err error) {
	err = m.update(ctx, func(b *batch) error {
		verdict, err := b.findKind(ledger.Verdict, "verdict", id)
		if err != nil {
			return err
		}
		if verdict.Detail.Outcome != string(gate.Ask) {
			return invalid("%s did not hold its call", id)
		}
		e, err := b.latestHold(verdict.Detail.Digest)
		// An entry made since the verdict already answers it, whatever became of that entry.
		if err == nil && (e.hold == nil || e.hold.Pos < verdict.Pos) {
			e, err = b.queue(verdict, e)
		}
		if err != nil {
			return err
		}
		if e.hold == nil {
			return fmt.Errorf("%w: the call rests on something revoked", api.ErrNotUsable)
		}
		a, err = b.approval(e)
		return err
	})
	if err != nil {
		return api.Approval{}, classify(err)
	}
	return a, nil
}

// Approvals implements api.Approvals.
func (m *Monitor) Approvals(ctx context.Context, q api.ApprovalQuery) (all []api.Approval, err error) {
	defer classifyInto(&err)
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := v.entries(q)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		a, err := v.approval(e)
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

func (v *view) entries(q api.ApprovalQuery) ([]entry, error) {
	holds := v.Under(v.keys.holds)
	if q.ID != "" {
		holds = func(yield func(*ledger.Record, error) bool) { yield(v.findKind(ledger.Hold, "held call", q.ID)) }
	}
	onlyOpen := len(q.States) > 0 && !slices.ContainsFunc(q.States, func(s api.ApprovalState) bool { return !entry{state: s}.open() })
	var all []entry
	for hold, err := range holds {
		if err != nil {
			return nil, err
		}
		if hold.Erased || q.Scope != "" && hold.Detail.Scope != q.Scope || onlyOpen && v.expired(hold) {
			continue
		}
		e, err := v.entry(hold)
		if err != nil {
			return nil, err
		}
		if len(q.States) == 0 || slices.Contains(q.States, e.state) {
			all = append(all, e)
		}
	}
	return all, nil
}

// Decide implements api.Approvals. An approval can be declined until it is used.
func (m *Monitor) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	if err := errors.Join(requireName("who decides", d.By), checkSubject(d.Remember)); err != nil {
		return api.Approval{}, err
	}
	if d.For < 0 || d.Remember != "" && !d.Approve {
		return api.Approval{}, invalid("only an approval is remembered, and for a time that is not negative")
	}
	return m.change(ctx, d.ID, func(b *batch, e entry, verdict *ledger.Record) error {
		switch {
		case !e.open(), d.Approve && e.state == api.Approved:
			return e.unusable()
		case !d.Approve:
			b.advance(ledger.Decline, e.hold, d.By)
			return b.unremember(e, d.By)
		}
		approval := b.step(ledger.Approve, e.hold, ledger.Detail{By: d.By})
		if d.Remember == "" {
			return nil
		}
		var statements []gate.Statement
		for _, value := range verdict.Detail.Values {
			statements = append(statements, gate.Statement{Subject: d.Remember, Value: prose.Parse(value.Kind, value.Value)})
		}
		_, err := b.state(stater{
			scope: verdict.Detail.Scope, channel: api.Channel{Source: "approval:" + d.By, Domain: "approval", Trust: provenance.UserConfirmed},
			expires: b.time.Add(cmp.Or(d.For, 400*day)), causes: []*ledger.Record{approval},
		}, statements)
		return err
	})
}

// unremember revokes the facts that an approval stated, which follow it in the log.
func (b *batch) unremember(e entry, by string) error {
	if e.state != api.Approved {
		return nil
	}
	var facts []int64
	for r, err := range b.Scan(e.decision+1, false) {
		if err != nil {
			return err
		}
		if slices.Contains(r.Parents, e.decision) {
			facts = append(facts, r.Pos)
		} else if r.Kind != ledger.Retire {
			break
		}
	}
	if len(facts) > 0 {
		b.control(ledger.Revoke, ledger.Detail{By: by, Reason: "the approval was taken back"}, facts)
	}
	return nil
}

// Claim implements api.Approvals.
func (m *Monitor) Claim(ctx context.Context, id string) (api.Approval, error) {
	return m.change(ctx, id, func(b *batch, e entry, held *ledger.Record) error {
		d := &held.Detail
		if e.state != api.Approved {
			return e.unusable()
		}
		if b.keys.call(d.Scope, d.Tool, d.Input, b.gate.Digest()) != d.Digest {
			return fmt.Errorf("%w: the policy has changed since %s was held", api.ErrNotUsable, id)
		}
		verdict := b.record(ledger.Verdict, d.Scope, ledger.Detail{
			Conversation: d.Conversation, Via: d.Via, Tool: d.Tool, Input: d.Input, Risk: d.Risk,
			Outcome: string(gate.Allow), Reason: "a person approved this exact call", By: e.by,
		})
		verdict.Trust, verdict.Targets = held.Trust, []int64{e.decision}
		b.advance(ledger.Use, e.hold, "", b.add(verdict, held))
		return nil
	})
}

// Finish implements api.Approvals.
func (m *Monitor) Finish(ctx context.Context, id string, failed bool) error {
	_, err := m.change(ctx, id, func(b *batch, e entry, _ *ledger.Record) error {
		if e.state != api.Started {
			return e.unusable()
		}
		outcome := api.Done
		if failed {
			outcome = api.Failed
		}
		b.step(ledger.Finish, e.hold, ledger.Detail{Outcome: string(outcome)})
		return nil
	})
	return err
}
