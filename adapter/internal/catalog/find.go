package catalog

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Find returns a page of the records that a selection picks.
func (s *Service) Find(ctx context.Context, q api.Selection) ([]api.Entry, error) {
	after, err := state.Cursor(q.After, -1)
	if err != nil {
		return nil, err
	}
	var snap *state.Snapshot
	var positions []int64
	var known []api.Entry // what only the index can say of each
	err = s.choose(ctx, q, func(x *index, at *state.Snapshot, picked []pos) error {
		snap = at
		for _, p := range page(picked, after, q) {
			r := &x.rows[p]
			e := api.Entry{Kind: kindName(r.shownKind()), Status: x.status(snap, p)}
			e.Label.Scope = x.names[r.scope]
			positions, known = append(positions, int64(p)), append(known, e)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	records, err := snap.GetAll(positions)
	if err != nil {
		return nil, err
	}
	entries, err := s.Describe(ctx, snap, records)
	if err != nil {
		return nil, err
	}
	for i, r := range records {
		e := &entries[i]
		e.Kind, e.Status, e.Label.Scope = known[i].Kind, cmp.Or(e.Status, known[i].Status), known[i].Label.Scope
		switch r.Kind {
		case ledger.Fact:
			if e.Fact, err = snap.DescribeRenewed(r); err != nil {
				return nil, err
			}
		case ledger.Revoke:
			terms := state.RevocationOf(r)
			e.Since, e.Until = terms.Since, terms.Until
		case ledger.Hold:
			verdict, err := snap.Get(state.Hold{Record: r}.VerdictPos())
			if err != nil {
				return nil, err
			}
			v := state.VerdictOf(verdict)
			e.Input, e.Reason = v.Input, v.Reason
		}
	}
	return entries, nil
}

// page returns the positions that follow after, which is negative on the first page, in the selection's order.
func page(picked []pos, after int64, q api.Selection) []pos {
	if after >= 0 {
		i, found := slices.BinarySearch(picked, pos(min(after, math.MaxUint32)))
		switch {
		case !q.Reverse:
			picked = picked[:i]
		case found:
			picked = picked[i+1:]
		default:
			picked = picked[i:]
		}
	}
	if !q.Reverse {
		slices.Reverse(picked)
	}
	return picked[:min(len(picked), cmp.Or(q.Limit, len(picked)))]
}
