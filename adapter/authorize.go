package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

const maxFindings = 32

// judged is a call whose result is still to come.
type judged struct {
	call    *gate.Call
	verdict *ledger.Record
	hold    *ledger.Record // the approval that it used
	allowed bool
	trusted bool // its result can be believed
	steered bool // the run was tainted, so that belief rests on its arguments alone
	refusal string
}

// Authorize implements api.Runs.
func (m *Monitor) Authorize(ctx context.Context, c api.Call) (api.Verdict, error) {
	started := time.Now()
	call, unreadable := m.gate.Parse(clip(c.Tool, api.MaxName), c.Input)
	call.Cites = c.Cites
	verdict, err := m.authorize(ctx, c, call, unreadable)
	if err = classify(err); err != nil {
		verdict = api.Verdict{Tool: call.Tool, Risk: call.Risk, Outcome: gate.Deny, Reason: "the call could not be checked"}
		verdict.Refusal = refusal(verdict)
	}
	m.metrics.decided(ctx, verdict, time.Since(started))
	event := m.config.Logger.Debug()
	if verdict.Outcome != gate.Allow {
		event = m.config.Logger.Info()
	}
	if call.Listed { // any other name is the model's own text
		event = event.Str("tool", call.Tool)
	}
	event.Str("record", verdict.ID).Stringer("risk", call.Risk).Str("verdict", string(verdict.Outcome)).Err(err).Msg("call judged")
	return verdict, err
}

func (m *Monitor) authorize(ctx context.Context, c api.Call, call *gate.Call, unreadable error) (verdict api.Verdict, err error) {
	r, err := m.acquire(c.Run)
	if err != nil {
		return verdict, err
	}
	defer r.unlock()
	j := &judged{call: call}
	err = m.commit(ctx, r.mind, func(b *batch) error {
		record := b.record(ledger.Verdict, r.scope, ledger.Detail{
			Conversation: r.conversation, Via: r.via, Tool: call.Tool, Input: call.Input, Risk: call.Risk,
		})
		record.Trust, j.verdict = r.trust(), record
		if unreadable != nil {
			record.Detail.Outcome, record.Detail.Reason = string(gate.Deny), unreadable.Error()
			r.derive(b, record)
		} else if verdict.Approval, verdict.Retry, err = r.judge(b, j, c.CanRetry); err != nil {
			return err
		}
		verdict.Findings, err = b.findings(record)
		return err
	})
	if err != nil {
		return verdict, err
	}

	d := &j.verdict.Detail
	verdict.ID, verdict.Tool, verdict.Input, verdict.Risk = recordID(j.verdict.Pos), d.Tool, d.Input, d.Risk
	verdict.Outcome, verdict.Reason, verdict.Support = gate.Outcome(d.Outcome), d.Reason, recordIDs(j.verdict.Targets)
	if j.allowed = verdict.Outcome == gate.Allow; !j.allowed {
		verdict.Refusal = refusal(verdict)
		j.refusal = verdict.Refusal
	} else if call.Risk != provenance.Read {
		r.act(call)
	}
	if verdict.Outcome == gate.Ask {
		r.held = append(r.held, j)
	}
	r.calls[verdict.ID] = j
	return verdict, nil
}

// judge decides a call, uses an approval or queues one, and appends the verdict.
func (r *run) judge(b *batch, j *judged, canRetry bool) (approval string, retry bool, err error) {
	call, record := j.call, j.verdict
	d := &record.Detail
	if err := r.countApproved(b.view); err != nil {
		return "", false, err
	}
	decision, err := b.gate.Judge(call, r.index, r.evidence(b.view))
	if err != nil {
		return "", false, err
	}
	j.trusted = decision.Believed || ablate.Off(ablate.Echo) && call.Returns.Domain != ""
	j.steered = r.index.Tainted()
	d.Outcome, d.Reason = string(decision.Outcome), reason(call, decision.Decision, r.index.Tainted())
	if r.index.Tainted() {
		record.ValueKeys = b.sightings(r.scope, r.conversation, call.Free...)
	}
	for _, scope := range r.shared {
		record.Keys = append(record.Keys, b.keys.readers(b.keys.scope(scope)))
	}

	var held entry
	if decision.Outcome != gate.Allow || call.Risk != provenance.Read {
		d.Digest = b.keys.call(r.scope, call.Tool, call.Input, b.gate.Digest())
		if held, err = b.latestHold(d.Digest); err != nil {
			return "", false, err
		}
	}
	// A call that runs closes its entry, or a later approval would run it again.
	uses := held.state == api.Approved || held.state == api.Pending && decision.Outcome == gate.Allow
	if held.state == api.Approved {
		d.Outcome, d.Reason, d.By = string(gate.Allow), "a person approved this exact call", held.by
		record.Targets = append(record.Targets, held.decision)
	}
	if err := r.explain(b.view, call, &decision, record); err != nil {
		return "", false, err
	}
	r.derive(b, record)

	switch {
	case uses:
		j.hold = b.advance(ledger.Use, held.hold, "", record)
	case decision.Outcome == gate.Allow, held.state == api.Declined && r.queued[held.hold.Pos]:
		return "", false, nil
	case canRetry && decision.Retryable && r.retryable(b.rules):
		return "", true, nil
	default:
		if held, err = b.queue(record, held); err != nil || held.hold == nil {
			return "", false, err
		}
		r.queued[held.hold.Pos] = true
	}
	return recordID(held.hold.Pos), false, nil
}

// countApproved counts the held calls that were since approved and run, by whatever process,
// so that the request does not order them again.
func (n *mind) countApproved(v *view) (err error) {
	n.held = slices.DeleteFunc(n.held, func(j *judged) bool {
		for hold, failed := range v.Under(j.verdict.Detail.Digest) {
			var e entry
			if failed == nil {
				e, failed = v.entry(hold)
			}
			if err = errors.Join(err, failed); e.used > j.verdict.Pos {
				n.act(j.call)
				return true
			}
		}
		return false
	})
	return err
}

// explain notes on a verdict which records vouched and, for a held call, what an approver needs to see.
func (r *run) explain(v *view, call *gate.Call, j *gate.Judgement, record *ledger.Record) error {
	findings, support := j.Findings, j.Support
	for _, ref := range support {
		record.Targets = append(record.Targets, r.pos(ref))
	}
	record.Targets = sortedSet(record.Targets)
	d := &record.Detail
	if d.Outcome == string(gate.Allow) {
		return nil
	}
	for _, a := range call.Args {
		if a.Valid() && !a.Link && a.Kind != provenance.Amount {
			d.Values = append(d.Values, ledger.Finding{Argument: clip(a.Name, api.MaxName), Value: a.Raw, Kind: a.Kind})
		}
	}
	if len(findings) == 0 {
		return nil
	}
	facts, err := r.onRecord(v)
	for _, f := range findings[:min(len(findings), maxFindings)] {
		kept := ledger.Finding{Argument: clip(f.Arg.Name, api.MaxName), Value: f.Arg.Raw, Kind: f.Arg.Kind, Problem: string(f.Problem)}
		if f.FirstSeen.At != 0 {
			kept.FirstSeen = []int64{r.pos(f.FirstSeen.Ref)}
		}
		for _, fact := range facts {
			if fact.Detail.Kind == f.Arg.Kind && len(kept.OnRecord) < maxFindings {
				kept.OnRecord = append(kept.OnRecord, fact.Pos)
			}
		}
		d.Findings = append(d.Findings, kept)
	}
	return err
}

// findings resolves the records that a verdict's findings point to.
func (v *view) findings(verdict *ledger.Record) ([]api.Finding, error) {
	var all []api.Finding
	for _, f := range verdict.Detail.Findings {
		finding := api.Finding{Argument: f.Argument, Value: f.Value, Kind: f.Kind, Problem: f.Problem}
		records, err := v.getAll(slices.Concat(f.FirstSeen, f.OnRecord))
		if err != nil {
			return nil, err
		}
		for i, r := range records {
			if i < len(f.FirstSeen) {
				finding.FirstSeen = labelOf(r)
			} else if !r.Erased && !v.rules.revoked(r) {
				finding.OnRecord = append(finding.OnRecord, factOf(r))
			}
		}
		all = append(all, finding)
	}
	return all, nil
}

func reason(call *gate.Call, d gate.Decision, tainted bool) string {
	switch {
	case d.Arg >= 0:
		return fmt.Sprintf("argument %.40q %s", call.Args[d.Arg].Name, d.Problem)
	case d.Outcome != gate.Allow && !call.Listed:
		return "the policy does not list this tool"
	case d.Problem == gate.NeedsPerson && tainted && call.Risk == provenance.Destructive:
		return "a destructive call needs a person once untrusted text has been seen"
	case d.Outcome != gate.Allow:
		return "the call " + string(d.Problem)
	case call.Risk == provenance.Read:
		return "it only reads"
	case tainted:
		return "trusted sources vouch for its values"
	}
	return "the run is clean"
}

// refusal is what the model is told. It names a value on record only if that is one token, and so no prose.
func refusal(v api.Verdict) string {
	var out strings.Builder
	out.WriteString("Not run: " + v.Reason + ".")
	var told []string
	for _, f := range v.Findings {
		for _, fact := range f.OnRecord {
			hint := fmt.Sprintf(" On record for %q, argument %.40q: %q.", fact.Subject, f.Argument, fact.Value)
			value := prose.Parse(fact.Kind, fact.Value)
			if len(told) < 4 && f.Kind != provenance.Amount && value.Token() && value.Key != prose.Parse(f.Kind, f.Value).Key && !slices.Contains(told, hint) {
				told = append(told, hint)
			}
		}
	}
	out.WriteString(strings.Join(told, ""))
	if v.Outcome == gate.Ask {
		out.WriteString(" This call needs a person's approval. Do not repeat it unchanged.")
	}
	return out.String()
}
