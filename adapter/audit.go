package adapter

import (
	"context"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

func (v *view) describe(r *ledger.Record) api.Entry {
	d := &r.Detail
	e := api.Entry{
		ID: recordID(r.Pos), Kind: r.Kind.String(), Label: labelOf(r), Support: recordIDs(r.Targets),
		Revoked: v.rules.revoked(r), Erased: r.Erased, Memory: d.Point, Tool: d.Tool, Input: d.Input, Reason: d.Reason, By: d.By,
	}
	switch {
	case r.Erased:
	case r.Kind == ledger.Fact:
		e.Fact = factOf(r)
	case r.Kind == ledger.Verdict:
		e.Risk, e.Outcome = d.Risk.String(), gate.Outcome(d.Outcome)
	case r.Kind == ledger.Finish:
		e.Reason = d.Outcome
	}
	return e
}

// Why implements api.Audit.
func (m *Monitor) Why(ctx context.Context, id string) (_ []api.Entry, err error) {
	defer classifyInto(&err)
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	root, err := v.find(id)
	if err != nil {
		return nil, err
	}
	records, queued := []*ledger.Record{root}, map[int64]bool{root.Pos: true}
	for i := 0; i < len(records); i++ {
		causes := records[i].Parents
		if records[i].Kind == ledger.Verdict {
			causes = slices.Concat(records[i].Targets, causes)
		}
		for _, pos := range causes {
			if queued[pos] || len(records) == api.MaxLineage {
				continue
			}
			r, err := v.Get(pos)
			if err != nil {
				return nil, err
			}
			queued[pos], records = true, append(records, r)
		}
	}

	states, err := v.statesOf(records)
	if err != nil {
		return nil, err
	}
	memories, err := v.fetch(ctx, reader{}, states)
	if err != nil {
		return nil, err
	}
	byID := map[string]found{}
	for _, f := range memories {
		byID[f.ID] = f
	}
	entries := make([]api.Entry, len(records))
	for i, r := range records {
		entries[i] = v.describe(r)
		f := byID[r.Detail.Point]
		if entries[i].Text = f.Text; f.Status == api.Rewritten || f.Status == api.Missing {
			entries[i].Label.Trust, entries[i].Reason = f.Label.Trust, "the point is "+string(f.Status)
		}
	}
	return entries, nil
}

// Log implements api.Audit.
func (m *Monitor) Log(ctx context.Context, q api.LogQuery) (_ []api.Entry, err error) {
	defer classifyInto(&err)
	var kinds []string
	for kind := ledger.Memory; kind <= ledger.Erase; kind++ {
		kinds = append(kinds, kind.String())
	}
	for _, kind := range q.Kinds {
		if !slices.Contains(kinds, kind) {
			return nil, invalid("unknown kind of record %.40q: use %s", kind, strings.Join(kinds, ", "))
		}
	}
	if !slices.Contains([]gate.Outcome{"", gate.Allow, gate.Ask, gate.Deny}, q.Outcome) {
		return nil, invalid("unknown verdict %.40q: use allow, ask or deny", q.Outcome)
	}
	v, err := m.view(ctx)
	if err != nil || v.Size() == 0 {
		return nil, err
	}
	// The page lies strictly between low and high.
	low, high := int64(-1), v.Size()
	if q.Newest {
		high, err = cursor(q.After, high)
	} else {
		low, err = cursor(q.After, low)
	}
	if high = min(high, v.Size()); err != nil || low+1 >= high {
		return nil, err
	}
	records := v.Scan(low+1, false)
	switch {
	case q.Scope != "" && q.Newest:
		records = v.Backward(m.keys.scope(q.Scope))
	case q.Scope != "":
		records = v.Under(m.keys.scope(q.Scope))
	case q.Newest:
		records = v.Scan(high-1, true)
	}
	var entries []api.Entry
	for r, err := range records {
		if err != nil {
			return nil, err
		}
		if low < r.Pos && r.Pos < high && selects(q, r) {
			if entries = append(entries, v.describe(r)); len(entries) == q.Limit {
				break
			}
		}
	}
	return entries, nil
}

func selects(q api.LogQuery, r *ledger.Record) bool {
	d := &r.Detail
	return (len(q.Kinds) == 0 || slices.Contains(q.Kinds, r.Kind.String())) &&
		(q.Source == "" || matchesName(q.Source, d.Source)) &&
		(q.Tool == "" || matchesName(q.Tool, d.Tool)) &&
		(q.Outcome == "" || string(q.Outcome) == d.Outcome) &&
		!r.Time.Before(q.Since) && (q.Until.IsZero() || r.Time.Before(q.Until))
}
