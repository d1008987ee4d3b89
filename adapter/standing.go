package adapter

import (
	"slices"
	"sync"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// stand fills in what the ledger knows of each of a call's values.
func (r *run) stand(v *view, call *gate.Call) error {
	onRecord := sync.OnceValues(func() ([]*ledger.Record, error) { return r.onRecord(v) })
	for i := range call.Args {
		a := &call.Args[i]
		if !a.Valid() {
			continue
		}
		for _, scope := range r.scopes() {
			if err := r.standIn(v, scope, a); err != nil {
				return err
			}
		}
		if r.index.Copied(a) {
			facts, err := onRecord()
			if err != nil {
				return err
			}
			a.Standing.Contested = slices.ContainsFunc(facts, func(f *ledger.Record) bool { return f.Detail.Kind == a.Kind })
		}
	}
	return nil
}

func (r *run) standIn(v *view, scope string, a *gate.Arg) error {
	s, amount := &a.Standing, a.Kind == provenance.Amount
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
