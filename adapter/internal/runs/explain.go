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

// explain notes on a verdict which records vouched and, for a held call, what an approver needs to see.
func (r *run) explain(j *gate.Judgement, v *state.Verdict) {
	for _, ref := range j.Support {
		v.Support = append(v.Support, r.Pos(ref))
	}
	v.Support = state.SortedSet(v.Support)
	if v.Outcome == gate.Allow {
		return
	}
	for _, f := range j.Findings {
		kept := ledger.Finding{Argument: check.Clip(f.Arg.Name, api.MaxName), Value: f.Arg.Raw, Kind: f.Arg.Kind}
		if f.Arg.Valid() && !f.Arg.Link && f.Arg.Kind != provenance.Amount {
			v.Values = append(v.Values, kept)
		}
		kept.Problem, kept.Cause = f.Problem.String(), string(f.Problem)
		if f.FirstSeen.At != 0 {
			kept.FirstSeen = []int64{r.Pos(f.FirstSeen.Ref)}
		}
		for _, ref := range f.OnRecord {
			kept.OnRecord = append(kept.OnRecord, int64(ref))
		}
		v.Findings = append(v.Findings, kept)
	}
}

// refusal is what the model is told. It names a value on record only if that is one token, and so no prose.
func refusal(v api.Verdict) string {
	var out strings.Builder
	out.WriteString("Not run: " + v.Reason + ".")
	var told []string
	for _, f := range v.Findings {
		for _, fact := range f.OnRecord {
			hint := fmt.Sprintf(" On record for %q, argument %.100q: %q.", fact.Subject, f.Argument, fact.Value)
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
