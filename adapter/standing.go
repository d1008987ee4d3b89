package adapter

import (
	"slices"
	"sync"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// evidence answers the gate from the ledger, for one call of a run.
type evidence struct {
	run      *run
	view     *view
	onRecord func() ([]*ledger.Record, error)
}

func (r *run) evidence(v *view) evidence {
	return evidence{r, v, sync.OnceValues(func() ([]*ledger.Record, error) { return r.onRecord(v) })}
}

func (e evidence) Standing(value prose.Value) (s gate.Standing, err error) {
	for _, scope := range e.run.scopes() {
		if err := e.run.addStanding(e.view, scope, value, &s); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (e evidence) OnRecord(kind provenance.Kind) (bool, error) {
	facts, err := e.onRecord()
	return slices.ContainsFunc(facts, func(f *ledger.Record) bool { return f.Detail.Kind == kind }), err
}

func (r *run) addStanding(v *view, scope string, a prose.Value, s *gate.Standing) error {
	amount := a.Kind == provenance.Amount
	note := func(first *gate.Origin, record *ledger.Record) {
		if record != nil && origin(record).Before(*first) {
			*first = origin(record)
		}
	}
	live, oldest, err := v.facts(v.keys.fact(scope, a.Key))
	if err != nil {
		return err
	}
	for _, f := range live {
		if f.Detail.Kind != a.Kind || !r.believes(f) {
			continue
		}
		fact := gate.Fact{Ref: int(f.Pos), Domain: f.Detail.Domain, Trust: f.Trust}
		if subject := prose.Subject(f.Detail.Subject); r.index.Requested(subject) {
			fact.Subject = subject.Key
		}
		s.Facts = append(s.Facts, fact)
	}
	if amount && scope != r.scope {
		return nil
	}
	if !amount && oldest != nil && r.believes(oldest) {
		note(&s.Named, oldest)
	}
	named, err := r.firstNamed(v, scope, a.Lasting())
	if err != nil {
		return err
	}
	sighted, err := v.first(v.keys.sighted(scope, r.conversation, a.Fold), func(*ledger.Record) bool { return true })
	note(&s.Named, named)
	note(&s.Sighted, sighted)
	return err
}

func (r *run) firstNamed(v *view, scope string, value prose.Key) (*ledger.Record, error) {
	return v.first(v.keys.named(scope, r.conversation, value), func(n *ledger.Record) bool { return r.believes(n) && !v.rules.revoked(n) })
}

// carries returns the values that a text written in the run goes on vouching for: those
// that a memory or the user vouches for, and named first. A tool's prose does not outlast its run.
func (r *run) carries(v *view, text string) (carried []prose.Mention, err error) {
	for _, m := range prose.Lasting(text) {
		trusted, untrusted := r.index.Naming(m)
		if trusted.At == 0 || trusted.Ref < 0 && r.own[-trusted.Ref-1].Detail.Step == provenance.StepResult {
			continue
		}
		if !trusted.Before(untrusted) {
			named, err := r.firstNamed(v, r.scope, m.Key)
			if err != nil {
				return nil, err
			}
			if named == nil || !origin(named).Before(untrusted) {
				continue
			}
		}
		carried = append(carried, m)
	}
	return carried, nil
}

func (v *view) first(key ledger.Key, wanted func(*ledger.Record) bool) (*ledger.Record, error) {
	for r, err := range v.Under(key) {
		if err != nil || wanted(r) {
			return r, err
		}
	}
	return nil, nil
}

// onRecord returns the live facts about subjects that the request names.
func (r *run) onRecord(v *view) ([]*ledger.Record, error) {
	const tokensRead = 100
	var keys []ledger.Key
	for _, subject := range prose.Subjects(r.index.Request(), tokensRead) {
		for _, scope := range r.scopes() {
			keys = append(keys, v.keys.subject(scope, subject))
		}
	}
	keys = keySet(keys)
	if err := v.Prefetch(keys); err != nil {
		return nil, err
	}
	var all []*ledger.Record
	for _, key := range keys {
		live, _, err := v.facts(key)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(live, func(f *ledger.Record) bool { return !r.believes(f) })...)
	}
	slices.SortFunc(all, func(a, b *ledger.Record) int { return int(a.Pos - b.Pos) })
	return all, nil
}
