package adapter

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A reach is some records and all that derives from them. Parents come before
// their children, so one pass finds it, and a second takes in what was written meanwhile.
type reach struct {
	seed  func(*ledger.Record) bool
	scope ledger.Key // the seeds' scope, if they have but one
	next  int64      // the first position not yet looked at

	in      map[int64]bool
	records []*ledger.Record
	actions []*ledger.Record // allowed actions that it supported or was shown to
}

// reachOf starts at one record. A user's message includes the run's record of the same words.
func (v *view) reachOf(root *ledger.Record) *reach {
	first := root.Pos
	if root.Kind == ledger.Memory && root.Detail.Step == provenance.StepRequest && len(root.Parents) == 1 {
		first = root.Parents[0]
	}
	return &reach{seed: func(r *ledger.Record) bool { return r.Pos == first || r.Pos == root.Pos }, scope: root.Scope, next: first}
}

func (w *reach) extend(ctx context.Context, v *view) error {
	records, from := v.Scan(w.next, false), w.next
	if w.in == nil {
		w.in = map[int64]bool{}
		if w.scope != (ledger.Key{}) {
			reader, err := v.first(v.keys.readers(w.scope), func(*ledger.Record) bool { return true })
			if err != nil {
				return err
			}
			if reader == nil {
				records = v.Under(w.scope)
			}
		}
	}
	has := func(pos int64) bool { return w.in[pos] }
	report, n := progressOf(ctx), 0
	for r, err := range records {
		if err != nil {
			return err
		}
		if n++; n%pageSize == 0 {
			report(r.Pos-from, v.Size()-from)
		}
		if r.Pos >= from && (slices.ContainsFunc(r.Parents, has) || w.seed(r)) {
			w.in[r.Pos], w.records = true, append(w.records, r)
		}
		acted := r.Kind == ledger.Verdict && r.Detail.Outcome == string(gate.Allow) && r.Detail.Risk != provenance.Read
		if acted && (w.in[r.Pos] || slices.ContainsFunc(r.Targets, has)) {
			w.actions = append(w.actions, r)
		}
	}
	w.next = v.Size()
	return nil
}

// impact lists what is still in use among some records.
func (v *view) impact(records []*ledger.Record) (api.Impact, error) {
	var impact api.Impact
	states, err := v.statesOf(records)
	if err != nil {
		return impact, err
	}
	for _, s := range states {
		impact.Memories = append(impact.Memories, s.Detail.Point)
	}
	for _, r := range records {
		switch {
		case r.Erased:
		case r.Kind == ledger.Fact:
			impact.Facts = append(impact.Facts, recordID(r.Pos))
		case r.Kind == ledger.Hold:
			e, err := v.entry(r)
			if err != nil {
				return impact, err
			}
			if e.open() {
				impact.Approvals = append(impact.Approvals, recordID(r.Pos))
			}
		}
	}
	return impact, nil
}

// settle reshelves the memories in a reach, and the originals of its summaries.
func (m *Monitor) settle(ctx context.Context, w *reach) error {
	v, err := m.view(ctx)
	if err != nil {
		return err
	}
	var positions []int64
	for _, r := range w.records {
		if r.Kind == ledger.Retire {
			positions = append(positions, r.Targets...)
		}
	}
	originals, err := v.getAll(sortedSet(positions))
	if err != nil {
		return err
	}
	return m.reshelve(ctx, append(originals, w.records...))
}

type progressKey struct{}

// WithProgress returns a context under which Adopt, Verify, Revoke and Forget report how far they are.
func WithProgress(ctx context.Context, report func(done, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func progressOf(ctx context.Context) func(done, total int64) {
	if report, ok := ctx.Value(progressKey{}).(func(done, total int64)); ok && report != nil {
		return report
	}
	return func(_, _ int64) {}
}
