package state

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Describe returns a record as users see it.
func (snap *Snapshot) Describe(r *ledger.Record) api.Entry {
	d := &r.Detail
	e := api.Entry{
		ID: ID(r.Pos), Kind: r.Kind.String(), Label: LabelOf(r), Support: IDs(r.Targets),
		Revoked: snap.Revocations.Revoked(r), Erased: r.Erased, Memory: d.Point, Tool: d.Tool, Input: d.Input, Reason: d.Reason, By: d.By,
	}
	switch {
	case r.Erased:
	case r.Kind == ledger.Fact:
		e.Fact = DescribeFact(r)
	case r.Kind == ledger.Verdict:
		e.Risk, e.Outcome = d.Risk.String(), gate.Outcome(d.Outcome)
	case r.Kind == ledger.Finish:
		e.Reason = d.Outcome
	}
	return e
}

// Selects reports whether a record meets a query's conditions, scope and page aside.
func Selects(q api.LogQuery, r *ledger.Record) bool {
	d := &r.Detail
	return (len(q.Kinds) == 0 || slices.Contains(q.Kinds, r.Kind.String())) &&
		(q.Source == "" || MatchesName(q.Source, d.Source)) &&
		(q.Tool == "" || MatchesName(q.Tool, d.Tool)) &&
		(q.Outcome == "" || string(q.Outcome) == d.Outcome) &&
		!r.Time.Before(q.Since) && (q.Until.IsZero() || r.Time.Before(q.Until))
}
