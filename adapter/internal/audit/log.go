package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Log returns a page of the records that a query selects.
func (s *Service) Log(ctx context.Context, q api.LogQuery) (_ []api.Entry, err error) {
	var kinds []string
	for kind := ledger.Memory; kind <= ledger.Erase; kind++ {
		kinds = append(kinds, kind.String())
	}
	for _, kind := range q.Kinds {
		if !slices.Contains(kinds, kind) {
			return nil, check.Invalid("unknown kind of record %.40q: use %s", kind, strings.Join(kinds, ", "))
		}
	}
	if !slices.Contains([]gate.Outcome{"", gate.Allow, gate.Ask, gate.Deny}, q.Outcome) {
		return nil, check.Invalid("unknown verdict %.40q: use allow, ask or deny", q.Outcome)
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil || snap.Size() == 0 {
		return nil, err
	}
	// The page lies strictly between low and high.
	low, high := int64(-1), snap.Size()
	if q.Newest {
		high, err = state.Cursor(q.After, high)
	} else {
		low, err = state.Cursor(q.After, low)
	}
	if high = min(high, snap.Size()); err != nil || low+1 >= high {
		return nil, err
	}
	records := snap.Scan(low+1, false)
	switch {
	case q.Scope != "" && q.Newest:
		records = snap.Backward(s.State.Keys.Scope(q.Scope))
	case q.Scope != "":
		records = snap.Under(s.State.Keys.Scope(q.Scope))
	case q.Newest:
		records = snap.Scan(high-1, true)
	}
	var entries []api.Entry
	for r, err := range records {
		if err != nil {
			return nil, err
		}
		if low < r.Pos && r.Pos < high && state.Selects(q, r) {
			if entries = append(entries, snap.Describe(r)); len(entries) == q.Limit {
				break
			}
		}
	}
	return entries, nil
}
