package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A grouping gives a row's group as a number, and words that number in a tally.
type grouping struct {
	of   func(*row) uint32
	word func(*api.Tally, uint32)
}

const maxGroupings = 8

func (x *index) groupings() map[api.Grouping]grouping {
	named := func(of func(*row) name, field func(*api.Tally) *string) grouping {
		return grouping{func(r *row) uint32 { return uint32(of(r)) }, func(t *api.Tally, n uint32) { *field(t) = x.names[n] }}
	}
	var from, to int64 // the last row's day, which the next one most likely shares
	var day name
	return map[api.Grouping]grouping{
		api.ByKind:    {func(r *row) uint32 { return uint32(r.shownKind()) }, func(t *api.Tally, n uint32) { t.Kind = kindName(ledger.Kind(n)) }},
		api.ByTrust:   {func(r *row) uint32 { return uint32(r.shownTrust()) }, func(t *api.Tally, n uint32) { t.Trust = provenance.Trust(n).String() }},
		api.ByOutcome: {func(r *row) uint32 { return uint32(r.outcome) }, func(t *api.Tally, n uint32) { t.Outcome = gate.Outcome(x.names[n]) }},
		api.ByScope:   named(func(r *row) name { return r.scope }, func(t *api.Tally) *string { return &t.Scope }),
		api.BySource:  named(func(r *row) name { return r.source }, func(t *api.Tally) *string { return &t.Source }),
		api.ByTool:    named(func(r *row) name { return r.tool }, func(t *api.Tally) *string { return &t.Tool }),
		api.ByCause:   named(func(r *row) name { return r.cause }, func(t *api.Tally) *string { return &t.Cause }),
		api.ByDay: named(func(r *row) name {
			if r.time < from || r.time >= to {
				y, m, d := time.UnixMicro(r.time).Date()
				from, to = span(time.Date(y, m, d, 0, 0, 0, 0, time.Local), time.Date(y, m, d+1, 0, 0, 0, 0, time.Local))
				day = x.name(time.UnixMicro(r.time).Format(time.DateOnly))
			}
			return day
		}, func(t *api.Tally) *string { return &t.Day }),
	}
}

// Count counts the records that a selection picks, in groups, the largest first.
func (s *Service) Count(ctx context.Context, q api.Selection, by []api.Grouping) (tallies []api.Tally, err error) {
	err = s.choose(ctx, q, func(x *index, _ *state.Snapshot, picked []pos) error {
		var chosen []grouping
		left := x.groupings()
		for _, name := range by {
			g, known := left[name]
			if !known {
				return check.Invalid("cannot count by %.40q: use each of kind, scope, source, trust, tool, cause, verdict and day at most once", name)
			}
			chosen = append(chosen, g)
			delete(left, name)
		}
		tallies = x.tally(picked, chosen)
		return nil
	})
	return tallies, err
}

func (x *index) tally(picked []pos, by []grouping) []api.Tally {
	type group struct {
		key   [maxGroupings]uint32
		count int
	}
	var groups []group
	at := map[[maxGroupings]uint32]int{}
	i := -1 // the last row's group, which the next one often shares
	for _, p := range picked {
		var key [maxGroupings]uint32
		for j, g := range by {
			key[j] = g.of(&x.rows[p])
		}
		if i < 0 || groups[i].key != key {
			var known bool
			if i, known = at[key]; !known {
				i, at[key], groups = len(groups), len(groups), append(groups, group{key: key})
			}
		}
		groups[i].count++
	}
	slices.SortStableFunc(groups, func(a, b group) int { return b.count - a.count })
	tallies := make([]api.Tally, len(groups))
	for i, found := range groups {
		tallies[i].Count = found.count
		for j, g := range by {
			g.word(&tallies[i], found.key[j])
		}
	}
	return tallies
}
