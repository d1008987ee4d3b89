package state

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/progress"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Descendants are some records and all that derives from them. Parents come before
// their children, so one pass finds them, and a second takes in what was written meanwhile.
type Descendants struct {
	Records []*ledger.Record
	Actions []*ledger.Record // allowed actions that they supported or were shown to

	isRoot func(*ledger.Record) bool
	scope  ledger.Key // the roots' scope, if they have but one
	next   int64      // the first position not yet looked at
	in     map[int64]bool
}

// DescendantsWhere starts at every record from a position on that isRoot accepts. The scope is zero if they may have any.
func DescendantsWhere(scope ledger.Key, from int64, isRoot func(*ledger.Record) bool) *Descendants {
	return &Descendants{isRoot: isRoot, scope: scope, next: from}
}

// DescendantsOf starts at one record. A user's message includes the run's record of the same words.
func DescendantsOf(root *ledger.Record) *Descendants {
	first := root.Pos
	if root.Kind == ledger.Memory && root.Detail.Step == provenance.StepRequest && len(root.Parents) == 1 {
		first = root.Parents[0]
	}
	return DescendantsWhere(root.Scope, first, func(r *ledger.Record) bool { return r.Pos == first || r.Pos == root.Pos })
}

// Behind reports whether the snapshot has records that Extend has not seen.
func (d *Descendants) Behind(snap *Snapshot) bool { return snap.Size() > d.next }

// Extend takes in the records of a snapshot that it has not yet looked at.
func (d *Descendants) Extend(ctx context.Context, snap *Snapshot) error {
	records, from := snap.Scan(d.next, false), d.next
	if d.in == nil {
		d.in = map[int64]bool{}
		if d.scope != (ledger.Key{}) {
			reader, err := snap.First(snap.Keys.Readers(d.scope), func(*ledger.Record) bool { return true })
			if err != nil {
				return err
			}
			if reader == nil {
				records = snap.Under(d.scope)
			}
		}
	}
	has := func(pos int64) bool { return d.in[pos] }
	report, n := progress.Of(ctx), 0
	for r, err := range records {
		if err != nil {
			return err
		}
		if n++; n%PageSize == 0 {
			report(r.Pos-from, snap.Size()-from)
		}
		if r.Pos >= from && (slices.ContainsFunc(r.Parents, has) || d.isRoot(r)) {
			d.in[r.Pos], d.Records = true, append(d.Records, r)
		}
		acted := r.Kind == ledger.Verdict && r.Detail.Outcome == string(gate.Allow) && r.Detail.Risk != provenance.Read
		if acted && (d.in[r.Pos] || slices.ContainsFunc(r.Targets, has)) {
			d.Actions = append(d.Actions, r)
		}
	}
	d.next = snap.Size()
	return nil
}

// Impact lists what is still in use among some records.
func (snap *Snapshot) Impact(records []*ledger.Record) (api.Impact, error) {
	var impact api.Impact
	states, err := snap.PointsOf(records)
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
			impact.Facts = append(impact.Facts, ID(r.Pos))
		case r.Kind == ledger.Hold:
			e, err := snap.Hold(r)
			if err != nil {
				return impact, err
			}
			if e.Open() {
				impact.Approvals = append(impact.Approvals, ID(r.Pos))
			}
		}
	}
	return impact, nil
}
