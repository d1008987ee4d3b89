package runs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

const maxFindings = 32

// explain notes on a verdict which records vouched and, for a held call, what an approver needs to see.
func (r *run) explain(snap *state.Snapshot, call *gate.Call, j *gate.Judgement, v *state.Verdict) error {
	findings, support := j.Findings, j.Support
	for _, ref := range support {
		v.Support = append(v.Support, r.Pos(ref))
	}
	v.Support = state.SortedSet(v.Support)
	if v.Outcome == gate.Allow {
		return nil
	}
	for _, a := range call.Args {
		if a.Valid() && !a.Link && a.Kind != provenance.Amount {
			v.Values = append(v.Values, ledger.Finding{Argument: check.Clip(a.Name, api.MaxName), Value: a.Raw, Kind: a.Kind})
		}
	}
	if len(findings) == 0 {
		return nil
	}
	facts, err := r.onRecord(snap)
	for _, f := range findings[:min(len(findings), maxFindings)] {
		kept := ledger.Finding{Argument: check.Clip(f.Arg.Name, api.MaxName), Value: f.Arg.Raw, Kind: f.Arg.Kind, Problem: string(f.Problem)}
		if f.FirstSeen.At != 0 {
			kept.FirstSeen = []int64{r.Pos(f.FirstSeen.Ref)}
		}
		for _, fact := range facts {
			if state.FactOf(fact).Kind == f.Arg.Kind && len(kept.OnRecord) < maxFindings {
				kept.OnRecord = append(kept.OnRecord, fact.Pos)
			}
		}
		v.Findings = append(v.Findings, kept)
	}
	return err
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
