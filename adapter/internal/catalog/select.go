package catalog

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// kindNote stands for a note among the kinds of record. In the ledger a note is a memory.
const kindNote ledger.Kind = math.MaxUint8

func (r *row) shownKind() ledger.Kind {
	if r.kind == ledger.Memory && r.is(note) {
		return kindNote
	}
	return r.kind
}

// shownTrust is the trust that a reader gives the record.
func (r *row) shownTrust() provenance.Trust {
	if r.is(revoked) {
		return min(r.trust, provenance.External)
	}
	return r.trust
}

func kindName(k ledger.Kind) string {
	if k == kindNote {
		return "note"
	}
	return k.String()
}

// A filter is a selection, made ready to test rows.
type filter struct {
	api.Selection
	kinds        [math.MaxUint8 + 1]bool
	since, until int64
	words        []string
	inRange      func(micros int64) bool // of Reached
	open         []int64                 // the holds that can still run
}

func newFilter(s api.Selection) (*filter, error) {
	f := &filter{Selection: s, words: strings.Fields(fold(s.Words))}
	f.since, f.until = span(s.Since, s.Until)
	var known []string
	for k := range f.kinds {
		if name := kindName(ledger.Kind(k)); name != ledger.Kind(0).String() {
			known, f.kinds[k] = append(known, name), len(s.Kinds) == 0 || slices.Contains(s.Kinds, name)
		}
	}
	for _, kind := range s.Kinds {
		if !slices.Contains(known, kind) {
			return nil, check.Invalid("unknown kind of record %.40q: use %s", kind, strings.Join(known, ", "))
		}
	}
	switch {
	case !slices.Contains([]gate.Outcome{"", gate.Allow, gate.Ask, gate.Deny}, s.Outcome):
		return nil, check.Invalid("unknown verdict %.40q: use allow, ask or deny", s.Outcome)
	case s.Limit < 0:
		return nil, check.Invalid("the limit is negative")
	case s.Reached != api.Revocation{} && (s.Reached.ID != "" || (s.Reached.Source == "") == (s.Reached.Domain == "")):
		return nil, check.Invalid("to select by reach, name exactly one of a source and a domain")
	}
	return f, check.Size("the words", len(s.Words), 8*api.MaxName)
}

func span(since, until time.Time) (from, to int64) {
	from, to = math.MinInt64, math.MaxInt64
	if !since.IsZero() {
		from = since.UnixMicro()
	}
	if !until.IsZero() {
		to = until.UnixMicro()
	}
	return from, to
}

// choose calls f, as read does, with the positions that a selection picks, oldest first.
func (s *Service) choose(ctx context.Context, selection api.Selection, f func(*index, *state.Snapshot, []pos) error) error {
	want, err := newFilter(selection)
	if err != nil {
		return err
	}
	want.inRange = s.inRange(want.Reached)
	if want.Current && want.kinds[ledger.Hold] {
		if _, want.open, err = s.approvals.Select(ctx, api.ApprovalQuery{Scope: want.Scope, States: []api.ApprovalState{api.Pending, api.Approved}}); err != nil {
			return err
		}
	}
	if len(want.words) == 0 {
		return s.read(ctx, func(x *index, snap *state.Snapshot) error { return f(x, snap, x.filter(snap, want)) })
	}
	picked, err := s.search(ctx, func(x *index, snap *state.Snapshot) []pos { return x.filter(snap, want) }, func(text string) bool {
		return !slices.ContainsFunc(want.words, func(word string) bool { return !strings.Contains(text, word) })
	})
	if err != nil {
		return err
	}
	return s.read(ctx, func(x *index, snap *state.Snapshot) error {
		return f(x, snap, slices.DeleteFunc(picked, func(p pos) bool { return x.rows[p].is(gone) }))
	})
}

// filter returns the rows that meet all conditions but the words.
func (x *index) filter(snap *state.Snapshot, f *filter) (picked []pos) {
	var reached []bool
	if f.Reached != (api.Revocation{}) {
		reached = x.reach(f.Reached, f.inRange)
	}
	for i := range x.rows {
		p, r := pos(i), &x.rows[i]
		switch {
		case !f.kinds[r.shownKind()], r.is(gone), r.time < f.since, r.time >= f.until,
			r.kind == ledger.Source && r.scope == 0, // the monitor's own bookkeeping
			f.Scope != "" && f.Scope != x.names[r.scope],
			f.Source != "" && !x.from(r, f.Source),
			len(f.Trust) > 0 && !slices.Contains(f.Trust, r.shownTrust()),
			f.Tool != "" && !state.MatchesName(f.Tool, x.names[r.tool]),
			f.Cause != "" && f.Cause != x.names[r.cause],
			f.Outcome != "" && string(f.Outcome) != x.names[r.outcome],
			f.Actions && r.is(reads),
			reached != nil && !reached[p] && !slices.ContainsFunc(x.support(p), func(s pos) bool { return reached[s] }),
			f.Current && !x.current(snap, f, p):
		default:
			picked = append(picked, p)
		}
	}
	return picked
}

// from reports whether a record comes from a source or, if it is a revocation, covers it.
func (x *index) from(r *row, source string) bool {
	return state.MatchesName(source, x.names[r.source]) || state.MatchesName(source, x.names[r.via]) ||
		r.kind == ledger.Revoke && state.MatchesName(x.names[r.source], source)
}

func (x *index) current(snap *state.Snapshot, f *filter, p pos) bool {
	if x.rows[p].kind == ledger.Hold {
		_, open := slices.BinarySearch(f.open, int64(p))
		return open
	}
	return x.status(snap, p) == ""
}

// status says why a record is out of use, or nothing if it is in use.
func (x *index) status(snap *state.Snapshot, p pos) api.Status {
	switch r := &x.rows[p]; {
	case r.is(revoked):
		return api.Revoked
	case x.replaced(p):
		return api.Replaced
	case x.expired(snap, p):
		return api.Outdated
	case r.kind == ledger.Revoke && !snap.Revocations.InForce(int64(p)):
		return api.Lifted
	}
	return ""
}

// inRange returns a revocation's test of dates, which is called for every record in turn.
func (s *Service) inRange(r api.Revocation) func(micros int64) bool {
	if r.Since.IsZero() && r.Until.IsZero() {
		return func(int64) bool { return true }
	}
	covers := s.State.Survey(&state.Revocation{Source: "any", Since: r.Since, Until: r.Until})
	probe := s.State.Keys.NewSource(state.Origin{Source: "any"}, provenance.Unknown)
	return func(micros int64) bool {
		probe.Time = time.UnixMicro(micros)
		return covers(probe)
	}
}

// reach marks what a revocation would withdraw, as state.Descendants does from the records themselves.
func (x *index) reach(terms api.Revocation, inRange func(int64) bool) []bool {
	pattern, named := terms.Source+terms.Domain, make([]bool, len(x.names))
	for n, name := range x.names {
		named[n] = state.MatchesName(pattern, name)
	}
	reached := make([]bool, len(x.rows))
	for i := range x.rows {
		r := &x.rows[i]
		root := inRange(r.time) && (terms.Source != "" && named[r.source] || terms.Domain != "" && named[r.domain]) &&
			(r.kind == ledger.Memory || r.kind == ledger.Source || r.kind == ledger.Fact) && !r.is(erased) &&
			(terms.Scope == "" || terms.Scope == x.names[r.scope])
		reached[i] = root || slices.ContainsFunc(x.parents(pos(i)), func(parent pos) bool { return reached[parent] })
	}
	return reached
}
