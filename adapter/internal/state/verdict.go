package state

import (
	"cmp"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// ReasonApproved is the reason of a verdict that used an approval.
const ReasonApproved = "a person approved this exact call"

// A Verdict is the record of a judged call.
type Verdict struct {
	Scope        string
	Conversation string
	Thread       string // where its order is used: the conversation of the outermost run
	Request      string // the ID of the user's message; not kept for an allowed read
	Via          string
	Trust        provenance.Trust // of what the model wrote at the time

	Tool       string
	Input      string
	Risk       provenance.Risk
	CallDigest ledger.Key // finds the call's holds; zero for an allowed read

	Outcome      gate.Outcome
	Reason       string
	Cause        gate.Problem
	By           string  // who approved it
	KeptForOther bool    // the user may not decide it in the chat
	Support      []int64 // the records that vouched
	Findings     []ledger.Finding
	Values       []ledger.Finding // those of a held call that an approver can have remembered

	Sightings []ledger.Key // mark the values that a tainted run wrote into it
	Traced    bool         // they include Keys.Written for each that stood unvouched

	// These count only if it is allowed, and are not read back.
	UsesOrder bool
	Allowance string // the amount that the tool's allowance pays
}

// VerdictOf reads a verdict's record.
func VerdictOf(r *ledger.Record) Verdict {
	d := &r.Detail
	return Verdict{
		Scope: d.Scope, Conversation: d.Conversation, Request: d.Request, KeptForOther: d.KeptForOther, Via: d.Via, Trust: r.Trust,
		Tool: d.Tool, Input: d.Input, Risk: d.Risk, CallDigest: d.Digest,
		Outcome: gate.Outcome(d.Outcome), Reason: d.Reason, By: d.By, Support: r.Targets, Findings: d.Findings,
		Sightings: r.ValueKeys, Traced: d.Traced, Thread: cmp.Or(d.Thread, d.Conversation), Cause: gate.Problem(d.Cause),
		Values: slices.DeleteFunc(slices.Clone(d.Values), func(value ledger.Finding) bool { return !worthRemembering(value, d.Findings) }),
	}
}

// worthRemembering reports whether a value lacked support and can say something about a subject.
func worthRemembering(value ledger.Finding, findings []ledger.Finding) bool {
	return value.Kind != provenance.Text && value.Kind != provenance.Currency &&
		slices.ContainsFunc(findings, func(f ledger.Finding) bool { return f.Kind == value.Kind && f.Value == value.Value })
}

// NewVerdict starts a verdict's record. Facts of the shared scopes may have supported it.
func (k *Keys) NewVerdict(v Verdict, shared ...string) *ledger.Record {
	r := k.newRecord(ledger.Verdict, v.Scope, ledger.Detail{
		Conversation: v.Conversation, Request: v.Request, KeptForOther: v.KeptForOther, Via: v.Via,
		Tool: v.Tool, Input: v.Input, Risk: v.Risk, Digest: v.CallDigest,
		Outcome: string(v.Outcome), Reason: v.Reason, By: v.By, Findings: v.Findings, Values: v.Values,
		Cause: string(v.Cause), Traced: v.Traced,
	})
	if v.Thread != v.Conversation && v.UsesOrder {
		r.Detail.Thread = v.Thread
	}
	if v.Outcome == gate.Allow && v.UsesOrder {
		r.Keys = append(r.Keys, k.orders(v.Scope, v.Thread))
		if v.Conversation != v.Thread && v.Conversation != "" {
			r.Keys = append(r.Keys, k.orders(v.Scope, v.Conversation))
		}
	}
	if v.Outcome == gate.Allow && v.Allowance != "" {
		r.Detail.Allowance, r.Keys = v.Allowance, append(r.Keys, k.allowance(v.Scope, v.Tool))
	}
	r.Trust, r.Targets, r.ValueKeys = v.Trust, v.Support, v.Sightings
	if v.inJournal() {
		r.Keys = append(r.Keys, k.Journal(v.Scope, v.Conversation))
	}
	if v.Outcome == gate.Allow && v.CallDigest == (ledger.Key{}) {
		r.Detail.Request = "" // only a call that can be held or resent is traced to its message
	}
	for _, scope := range shared {
		r.Keys = append(r.Keys, k.Readers(k.Scope(scope)))
	}
	return r
}

// Findings resolves the records that a verdict's findings point to.
func (snap *Snapshot) Findings(verdict *ledger.Record) ([]api.Finding, error) {
	var all []api.Finding
	for _, f := range verdict.Detail.Findings {
		finding := api.Finding{Argument: f.Argument, Value: f.Value, Kind: f.Kind, Problem: f.Problem, Cause: gate.Problem(f.Cause)}
		records, err := snap.GetAll(slices.Concat(f.FirstSeen, f.OnRecord))
		if err != nil {
			return nil, err
		}
		for i, r := range records {
			if i < len(f.FirstSeen) {
				finding.FirstSeen = LabelOf(r)
			} else if !r.Erased && !snap.Revocations.Revoked(r) {
				fact, err := snap.DescribeRenewed(r)
				if err != nil {
					return nil, err
				}
				finding.OnRecord = append(finding.OnRecord, fact)
			}
		}
		all = append(all, finding)
	}
	return all, nil
}
