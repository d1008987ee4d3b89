package runs

import (
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// evidence answers the gate from the ledger, for one call of a run.
type evidence struct {
	run      *run
	snap     *state.Snapshot
	onRecord func() ([]*ledger.Record, error)
}

func (r *run) evidence(snap *state.Snapshot) evidence {
	return evidence{r, snap, sync.OnceValues(func() ([]*ledger.Record, error) { return r.onRecord(snap) })}
}

func (e evidence) Standing(value prose.Value) (s gate.Standing, err error) {
	for _, scope := range e.run.Scopes() {
		if err := e.run.addStanding(e.snap, scope, value, &s); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (e evidence) OnRecord(kind provenance.Kind) (bool, error) {
	facts, err := e.onRecord()
	return slices.ContainsFunc(facts, func(f *ledger.Record) bool { return state.FactOf(f).Kind == kind }), err
}

func (r *run) addStanding(snap *state.Snapshot, scope string, a prose.Value, s *gate.Standing) error {
	amount := a.Kind == provenance.Amount
	note := func(first *gate.Origin, record *ledger.Record) {
		if record != nil && label.Origin(record).Before(*first) {
			*first = label.Origin(record)
		}
	}
	live, oldest, err := snap.Facts(snap.Keys.Fact(scope, a.Key))
	if err != nil {
		return err
	}
	for _, f := range live {
		if state.FactOf(f).Kind != a.Kind || !r.Believes(f) {
			continue
		}
		fact := gate.Fact{Ref: int(f.Pos), Domain: state.FactOf(f).Domain, Trust: f.Trust}
		if subject := prose.Subject(state.FactOf(f).Subject); r.Index.Requested(subject) {
			fact.Subject = subject.Key
		}
		s.Facts = append(s.Facts, fact)
	}
	if amount && scope != r.Scope {
		return nil
	}
	if !amount && oldest != nil && r.Believes(oldest) {
		note(&s.Named, oldest)
	}
	named, err := label.FirstNamed(snap, r.Reader, scope, a.Lasting())
	if err != nil {
		return err
	}
	sighted, err := snap.First(snap.Keys.Sighted(scope, r.Conversation, a.Fold), func(*ledger.Record) bool { return true })
	note(&s.Named, named)
	note(&s.Sighted, sighted)
	return err
}

// onRecord returns the live facts about subjects that the request names.
func (r *run) onRecord(snap *state.Snapshot) ([]*ledger.Record, error) {
	const tokensRead = 100
	var keys []ledger.Key
	for _, subject := range prose.Subjects(r.Index.Request(), tokensRead) {
		for _, scope := range r.Scopes() {
			keys = append(keys, snap.Keys.Subject(scope, subject))
		}
	}
	keys = state.KeySet(keys)
	if err := snap.Prefetch(keys); err != nil {
		return nil, err
	}
	var all []*ledger.Record
	for _, key := range keys {
		live, _, err := snap.Facts(key)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(live, func(f *ledger.Record) bool { return !r.Believes(f) })...)
	}
	slices.SortFunc(all, func(a, b *ledger.Record) int { return int(a.Pos - b.Pos) })
	return all, nil
}
