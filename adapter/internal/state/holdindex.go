package state

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"unique"

	"golang.org/x/sync/semaphore"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A HoldIndex keeps a line about each hold in memory, so that a listing reads only what it returns.
// It is made from the ledger on first use, and decides nothing: Snapshot.Hold does.
type HoldIndex struct {
	lock    *semaphore.Weighted
	all     []*HoldLine // oldest first
	byScope map[string][]*HoldLine
	next    int64 // the first position not yet taken in
	loaded  bool
	walked  int64 // records read for single scopes, before the index was made
}

// A HoldLine is what the index knows of a hold.
type HoldLine struct {
	Pos         int64
	Scope, Tool unique.Handle[string]

	state    api.ApprovalState // as its steps left it
	under    []int64           // the revocations that bound it, or its approval, when written
	scopeKey ledger.Key
	verdict  int64
	approve  int64
	expires  int64
	horizon  int64 // no hold up to this one expires later
	risk     provenance.Risk
	hasRisk  bool
}

// NewHoldIndex returns an empty index.
func NewHoldIndex() *HoldIndex { return &HoldIndex{lock: semaphore.NewWeighted(1)} }

// Read brings the index up to a new snapshot, and calls f with the lines that a query's scope, tool
// and states select, oldest first. Lines must not be used after f returns.
func (x *HoldIndex) Read(ctx context.Context, l *Ledger, q api.ApprovalQuery, f func(*Snapshot, iter.Seq2[*HoldLine, api.ApprovalState]) error) error {
	if err := x.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.lock.Release(1)
	snap, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	lines, err := x.linesOf(snap, q.Scope)
	if err != nil {
		return err
	}
	now := snap.Time.UnixMicro()
	if len(q.States) > 0 && !slices.ContainsFunc(q.States, func(s api.ApprovalState) bool { return !isOpen(s) }) {
		lines = lines[sort.Search(len(lines), func(i int) bool { return lines[i].horizon > now }):]
	}
	return f(snap, func(yield func(*HoldLine, api.ApprovalState) bool) {
		for _, line := range lines {
			withdrawn := snap.Revocations.Binds(line.Pos, line.under) || line.approve != 0 && snap.Revocations.Binds(line.approve, nil)
			state := settle(line.state, withdrawn, snap.ExpiredAt(line.scopeKey, line.Pos, line.expires))
			if SelectsHold(q, line.Tool.Value(), state) && !yield(line, state) {
				return
			}
		}
	})
}

// SelectsHold reports whether a hold meets a query's tool and states.
func SelectsHold(q api.ApprovalQuery, tool string, state api.ApprovalState) bool {
	return (len(q.States) == 0 || slices.Contains(q.States, state)) && (q.Tool == "" || MatchesName(q.Tool, tool))
}

// Risk returns the risk of the line's call. It reads the verdict the first time.
func (line *HoldLine) Risk(snap *Snapshot) (provenance.Risk, error) {
	if !line.hasRisk {
		verdict, err := snap.Get(line.verdict)
		if err != nil {
			return 0, err
		}
		line.risk, line.hasRisk = verdict.Detail.Risk, true
	}
	return line.risk, nil
}

// linesOf returns the lines of a scope, or of all. Until that has cost about as much as making
// the index would, one scope's are read from its own records, so a short-lived process reads no others.
func (x *HoldIndex) linesOf(snap *Snapshot, scope string) ([]*HoldLine, error) {
	if scope != "" && x.next == 0 && x.walked <= snap.Size()/4 {
		own := HoldIndex{byScope: map[string][]*HoldLine{}}
		for r, err := range snap.Under(snap.Keys.Scope(scope)) {
			if err != nil {
				return nil, err
			}
			own.take(r)
			x.walked++
		}
		return own.all, nil
	}
	if err := x.follow(snap); err != nil || scope == "" {
		return x.all, err
	}
	return x.byScope[scope], nil
}

// follow reads the records since the last call or, if that is less work, all holds afresh.
func (x *HoldIndex) follow(snap *Snapshot) error {
	if x.next == 0 || x.loaded && snap.Size()-x.next > int64(4*len(x.all)+PageSize) {
		return x.load(snap)
	}
	for r, err := range snap.Scan(x.next, false) {
		if err != nil {
			return err
		}
		x.take(r)
		x.next = r.Pos + 1
	}
	x.loaded = true
	return nil
}

// load reads holds by their keys. If it is cut short, follow goes on from the last whole page.
func (x *HoldIndex) load(snap *Snapshot) error {
	x.all, x.byScope, x.next, x.loaded = nil, map[string][]*HoldLine{}, 0, false
	for holds, err := range Pages(snap.Under(snap.Keys.AllHolds), func(r *ledger.Record) bool { return !r.Erased }) {
		if err != nil {
			return err
		}
		steps, err := snap.stepsOf(holds)
		if err != nil {
			return err
		}
		for _, r := range slices.Concat(holds, steps) {
			x.take(r)
		}
		x.next = holds[len(holds)-1].Pos + 1
	}
	x.next, x.loaded = snap.Size(), true
	return nil
}

func (snap *Snapshot) stepsOf(holds []*ledger.Record) (steps []*ledger.Record, err error) {
	keys := make([]ledger.Key, len(holds))
	for i, hold := range holds {
		keys[i] = snap.Keys.Hold(hold.Pos)
	}
	if err := snap.Prefetch(keys); err != nil {
		return nil, err
	}
	for _, key := range keys {
		for r, err := range snap.Under(key) {
			if err != nil {
				return nil, err
			}
			steps = append(steps, r)
		}
	}
	return steps, nil
}

func (x *HoldIndex) take(r *ledger.Record) {
	switch state, isStep := stateAfter(r); {
	case r.Kind == ledger.Hold && !r.Erased:
		d := &r.Detail
		line := &HoldLine{
			Pos: r.Pos, Scope: unique.Make(d.Scope), Tool: unique.Make(d.Tool),
			scopeKey: r.Scope, state: api.Pending, under: slices.Clone(r.Under), verdict: r.Targets[0], expires: d.Expires, horizon: d.Expires,
		}
		if len(x.all) > 0 {
			line.horizon = max(line.horizon, x.all[len(x.all)-1].horizon)
		}
		x.all, x.byScope[d.Scope] = append(x.all, line), append(x.byScope[d.Scope], line)
	case isStep:
		if line := x.line(r.Targets[0]); line != nil {
			if line.state = state; r.Kind == ledger.Approve {
				line.approve, line.under = r.Pos, append(line.under, r.Under...)
			}
		}
	case r.Kind == ledger.Erase:
		x.erase(r.Targets)
	}
}

func (x *HoldIndex) line(pos int64) *HoldLine {
	if i, ok := slices.BinarySearchFunc(x.all, pos, func(line *HoldLine, pos int64) int { return cmp.Compare(line.Pos, pos) }); ok {
		return x.all[i]
	}
	return nil
}

func (x *HoldIndex) erase(positions []int64) {
	erased, scopes := map[*HoldLine]bool{}, map[string]bool{}
	for _, pos := range positions {
		if line := x.line(pos); line != nil {
			erased[line], scopes[line.Scope.Value()] = true, true
		}
	}
	if len(erased) == 0 {
		return
	}
	isErased := func(line *HoldLine) bool { return erased[line] }
	x.all = slices.DeleteFunc(x.all, isErased)
	for scope := range scopes {
		if x.byScope[scope] = slices.DeleteFunc(x.byScope[scope], isErased); len(x.byScope[scope]) == 0 {
			delete(x.byScope, scope)
		}
	}
}
