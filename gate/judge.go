package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Judgement is all that the gate has to say of a call.
type Judgement struct {
	Outcome  Outcome
	Cause    Problem   // empty if allowed
	Reason   string    // a sentence with no value in it
	Findings []Finding // the values that lack support
	Support  []int     // the records that vouch for the others

	Believed  bool   // the result can be believed
	Doubt     string // why not, if an argument is the cause
	Retryable bool   // the call could fare better in a clean run

	// What later decisions need to know. The first two count only if the call runs.
	Allowance string      // the amount that the tool's allowance pays
	Followed  int         // how many of its links only Tool.Follow vouches for
	Written   []prose.Key // for Evidence.Written; nil if the policy has no use for it
}

// A Finding is a value that lacks support.
type Finding struct {
	Arg       *Arg
	Problem   Problem
	FirstSeen Origin // the untrusted text that first named it
	OnRecord  []int  // the facts of its kind about subjects that the request names
}

// MaxFindings is the most findings of one call, and the most facts in one finding.
const MaxFindings = 32

// A trial is one call being judged.
type trial struct {
	gate     *Gate
	call     *Call
	run      *Run
	evidence Evidence
	err      error // the first question that the ledger could not answer

	onAllowance bool // the amount is one that the user did not name
	cause       Problem
	failed      *value // the value that cause is about, if any
	followed    int

	gathered bool
	scratch
}

// scratch is what a trial gathers at first use. Its room is used again, so the usual call allocates none.
type scratch struct {
	room     []value
	values   []*value
	paid     []*value // the amounts
	counted  []*message
	subjects []*subjects // of the messages that were asked
}

var trials = sync.Pool{New: func() any { return new(trial) }}

// reset leaves nothing of a trial but its room.
func (t *trial) reset() {
	*t = trial{scratch: scratch{emptied(t.room), emptied(t.values), emptied(t.paid), emptied(t.counted), emptied(t.subjects)}}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// Judge decides a call. With an error the call must be denied.
func (g *Gate) Judge(c *Call, r *Run, e Evidence) (Judgement, error) {
	row := &g.preset.rows[c.Risk]
	needs := row.clean
	if r.Tainted() {
		needs = row.tainted
	}
	if r.held != nil && c.Risk != provenance.Read && len(needs) > 0 {
		needs = append(slices.Clip(needs), asHeld)
	}
	t := trials.Get().(*trial)
	defer func() { t.reset(); trials.Put(t) }()
	t.gate, t.call, t.run, t.evidence = g, c, r, e
	outcome := t.decide(needs)
	if outcome != Allow && t.mayUseAllowance() {
		err := t.err
		t.reset()
		t.gate, t.call, t.run, t.evidence, t.err, t.onAllowance = g, c, r, e, err, true
		outcome = t.decide(needs)
	}

	j := Judgement{Outcome: outcome, Followed: t.followed}
	j.Retryable = len(row.clean) > 0 && !slices.Contains(row.clean, person)
	j.Cause, j.Reason = t.reason(outcome)
	j.Findings, j.Support = t.explain()
	j.Believed, j.Doubt = t.believable()
	j.Written = t.written()
	if outcome == Allow && t.onAllowance {
		j.Allowance = t.amounts()[0].Sum().Value
	}
	if t.err != nil {
		return Judgement{Outcome: Deny}, t.err
	}
	return j, nil
}

// decide allows a call only if it has needs, and each was shown to hold.
func (t *trial) decide(needs []need) Outcome {
	shown := 0
	for _, n := range needs {
		if check := checks[n]; check != nil && check(t) {
			shown++
		}
	}
	if shown > 0 && shown == len(needs) && t.cause == "" && t.err == nil {
		return Allow
	}
	return Ask
}

// fail notes a problem of the whole call. It returns false, for a check to return.
func (t *trial) fail(p Problem) bool {
	t.cause = cmp.Or(t.cause, p)
	return false
}

// failValue is fail for a problem of one value.
func (t *trial) failValue(v *value, p Problem) bool {
	if t.cause == "" {
		t.failed = v
	}
	v.problem = cmp.Or(v.problem, p)
	return t.fail(p)
}

// each reports whether no value has a problem.
func (t *trial) each(problem func(*value) Problem) bool {
	ok := true
	for _, v := range t.allValues() {
		if p := problem(v); p != "" {
			ok = t.failValue(v, p)
		}
	}
	return ok
}

// note keeps the ledger's first error, which denies the call whatever the checks say.
func (t *trial) note(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *trial) reason(outcome Outcome) (Problem, string) {
	switch c := t.call; {
	case outcome == Allow && c.Risk == provenance.Read:
		return "", "it only reads"
	case outcome == Allow && t.onAllowance:
		return "", "the amount is within the tool's allowance"
	case outcome == Allow && t.followed > 0:
		return "", "the policy lets it follow this link"
	case outcome == Allow && t.run.Tainted():
		return "", "trusted sources vouch for its values"
	case outcome == Allow:
		return "", "the run is clean"
	case t.cause == NotBelieved:
		return t.cause, fmt.Sprintf("argument %.100q %s: %s", t.failed.Name, t.cause, t.run.doubted[t.failed.Fold])
	case t.failed != nil:
		return t.cause, fmt.Sprintf("argument %.100q %s", t.failed.Name, t.cause)
	case !c.Listed:
		return UnlistedTool, "the policy does not list this tool"
	case t.cause == NeedsPerson && c.Risk == provenance.Destructive:
		return t.cause, "a destructive call needs a person once untrusted text has been seen"
	}
	cause := cmp.Or(t.cause, NoRule)
	return cause, "the call " + cause.String()
}

// explain returns the values that lack support, and the records that support the others.
func (t *trial) explain() (findings []Finding, support []int) {
	if !t.gathered && t.call.Risk == provenance.Read {
		return nil, nil
	}
	support = make([]int, 0, 4)
	for _, v := range t.allValues() {
		if v.problem == "" {
			support = v.appendSupport(support)
		} else if len(findings) < MaxFindings {
			findings = append(findings, Finding{v.Arg, v.problem, v.untrusted, t.subjectsOf(t.order()).refs(v.Kind)})
		}
	}
	slices.Sort(support)
	return findings, slices.Compact(support)
}
