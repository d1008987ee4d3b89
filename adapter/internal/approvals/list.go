package approvals

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"unique"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

type lines = iter.Seq2[*state.HoldLine, api.ApprovalState]

// List returns a page of the held calls that a query selects.
func (s *Service) List(ctx context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	if q.ID != "" {
		return s.one(ctx, q)
	}
	snap, positions, err := s.Select(ctx, q)
	if err != nil {
		return nil, err
	}
	var all []api.Approval
	for page := range slices.Chunk(positions, state.PageSize) {
		keys := make([]ledger.Key, len(page))
		for i, pos := range page {
			keys[i] = snap.Keys.Hold(pos)
		}
		if err := snap.Prefetch(keys); err != nil {
			return nil, err
		}
		records, err := snap.GetAll(page)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			if all, err = appendApproval(all, snap, r); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func appendApproval(all []api.Approval, snap *state.Snapshot, r *ledger.Record) ([]api.Approval, error) {
	if r.Erased { // since the snapshot
		return all, nil
	}
	h, err := snap.Hold(r)
	if err != nil {
		return nil, err
	}
	a, err := snap.Approval(h)
	return append(all, a), err
}

func (s *Service) one(ctx context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	r, err := snap.FindKind(ledger.Hold, "held call", q.ID)
	if err != nil {
		return nil, err
	}
	all, err := appendApproval(nil, snap, r)
	if err != nil || q.Scope != "" && q.Scope != all[0].Scope || !state.SelectsHold(q, all[0].Tool, all[0].State) {
		return nil, err
	}
	return all, nil
}

// A place is where a hold stands in a list. Only the fields of the list's order are set.
type place struct {
	name string
	risk provenance.Risk
	pos  int64
}

func (a place) compare(b place) int {
	return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.risk, b.risk), cmp.Compare(a.pos, b.pos))
}

func placeIn(order api.ApprovalOrder, pos int64, scope, tool string, risk provenance.Risk) place {
	switch order {
	case api.OrderScope:
		return place{name: scope, pos: pos}
	case api.OrderTool:
		return place{name: tool, pos: pos}
	case api.OrderRisk:
		return place{risk: risk, pos: pos}
	}
	return place{pos: pos}
}

// Select returns the positions of a query's page, and the snapshot in which they were chosen.
func (s *Service) Select(ctx context.Context, q api.ApprovalQuery) (snap *state.Snapshot, positions []int64, err error) {
	if !slices.Contains([]api.ApprovalOrder{"", api.OrderTime, api.OrderRisk, api.OrderScope, api.OrderTool}, q.Order) {
		return nil, nil, check.Invalid("unknown order %.40q: use time, risk, scope or tool", q.Order)
	}
	if q.Limit < 0 {
		return nil, nil, check.Invalid("the limit is negative")
	}
	var places []place
	// The index's own order needs no sorting, so its first page ends early.
	firstPage := cmp.Or(q.Order, api.OrderTime) == api.OrderTime && !q.Reverse && q.After == ""
	err = s.State.Holds.Read(ctx, s.State, q, func(at *state.Snapshot, selected lines) (err error) {
		snap = at
		for line := range selected {
			var risk provenance.Risk
			if q.Order == api.OrderRisk {
				if risk, err = line.Risk(snap); err != nil {
					return err
				}
			}
			places = append(places, placeIn(q.Order, line.Pos, line.Scope.Value(), line.Tool.Value(), risk))
			if firstPage && len(places) == q.Limit {
				break
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	order := place.compare
	if q.Reverse {
		order = func(a, b place) int { return b.compare(a) }
	}
	if q.After != "" {
		after, err := placeAfter(snap, q)
		if err != nil {
			return nil, nil, err
		}
		places = slices.DeleteFunc(places, func(p place) bool { return order(p, after) <= 0 })
	}
	slices.SortFunc(places, order)
	for _, p := range places[:min(len(places), cmp.Or(q.Limit, len(places)))] {
		positions = append(positions, p.pos)
	}
	return snap, positions, nil
}

// placeAfter finds the hold at which the last page ended, which may since have left the list.
func placeAfter(snap *state.Snapshot, q api.ApprovalQuery) (place, error) {
	pos, err := state.Cursor(q.After, 0)
	if err != nil || cmp.Or(q.Order, api.OrderTime) == api.OrderTime {
		return place{pos: pos}, err
	}
	hold, err := snap.FindKind(ledger.Hold, "held call", q.After)
	if err != nil {
		return place{}, err
	}
	record, err := snap.Get(state.Hold{Record: hold}.VerdictPos())
	if err != nil {
		return place{}, err
	}
	v := state.VerdictOf(record)
	return placeIn(q.Order, pos, v.Scope, v.Tool, v.Risk), nil
}

// Count counts the held calls that a query selects, by user, tool and state.
func (s *Service) Count(ctx context.Context, q api.ApprovalQuery) (counts []api.ApprovalCount, err error) {
	if q.ID != "" {
		return nil, check.Invalid("a count takes no ID")
	}
	type group struct {
		scope, tool unique.Handle[string]
		state       api.ApprovalState
	}
	at := map[group]int{}
	err = s.State.Holds.Read(ctx, s.State, q, func(_ *state.Snapshot, selected lines) error {
		for line, state := range selected {
			g := group{line.Scope, line.Tool, state}
			i, known := at[g]
			if !known {
				i, at[g] = len(counts), len(counts)
				counts = append(counts, api.ApprovalCount{Scope: g.scope.Value(), Tool: g.tool.Value(), State: state})
			}
			counts[i].Count++
		}
		return nil
	})
	return counts, err
}

// CountPending returns how many held calls wait for a person.
func (s *Service) CountPending(ctx context.Context) (n int, err error) {
	err = s.State.Holds.Read(ctx, s.State, api.ApprovalQuery{States: []api.ApprovalState{api.Pending}}, func(_ *state.Snapshot, selected lines) error {
		for range selected {
			n++
		}
		return nil
	})
	return n, err
}
