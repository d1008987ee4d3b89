package adapter

import (
	"cmp"
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// State implements api.Store.
func (m *Monitor) State(ctx context.Context, f api.Fact) (_ api.Fact, err error) {
	err = errors.Join(check.Scopes(f.Scope, nil), check.Required("a fact's domain", f.Domain), check.Source(f.Source),
		check.Subject(f.Subject), check.Name("the kind", string(f.Kind)), check.Text("the value", f.Value, api.MaxText))
	if err != nil {
		return api.Fact{}, err
	}
	if err := f.Kind.Check(); err != nil {
		return api.Fact{}, check.Invalid("%w", err)
	}
	value := prose.Parse(f.Kind, f.Value)
	switch {
	case f.Kind == provenance.Free:
		return api.Fact{}, check.Invalid("a fact cannot be of kind free")
	case !value.Valid():
		return api.Fact{}, check.Invalid("the value is not exactly one %s", f.Kind)
	}
	err = m.state.Update(ctx, func(b *state.Batch) error {
		if !f.Expires.IsZero() && !f.Expires.After(b.Time) {
			return check.Invalid("the fact has already expired")
		}
		by := state.FactSource{Scope: f.Scope, Channel: api.Channel{Source: cmp.Or(f.Source, "host"), Domain: f.Domain, Trust: provenance.System}, Expires: f.Expires}
		facts, err := b.State(by, []gate.Statement{{Subject: f.Subject, Value: value}})
		if err != nil {
			return err
		}
		if len(facts) == 0 {
			return check.Invalid("the fact's source or domain is revoked; lift the revocation first")
		}
		f = state.DescribeFact(facts[0])
		return nil
	})
	if err != nil {
		return api.Fact{}, check.Classify(err)
	}
	return f, nil
}

// Facts implements api.Store.
func (m *Monitor) Facts(ctx context.Context, scope string) (_ []api.Fact, err error) {
	snap, err := m.state.Snapshot(ctx)
	if err != nil {
		return nil, check.Classify(err)
	}
	return classified(snap.ListFacts(scope))
}
