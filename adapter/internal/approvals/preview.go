package approvals

import (
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

var errPreviewed = errors.New("only a preview")

// Preview returns the facts that a decision would state, and those that it would end.
// It makes the decision in a transaction that it then abandons, so the two cannot differ.
func (s *Service) Preview(ctx context.Context, d api.Decision) (adds, replaces []api.Fact, err error) {
	if err := checkDecision(d); err != nil {
		return nil, nil, err
	}
	_, err = s.change(ctx, d.ID, func(b *state.Batch, h state.Hold, verdict *ledger.Record) error {
		from := b.Size()
		if err := decide(b, h, verdict, d); err != nil {
			return err
		}
		var stated []ledger.Key
		var retired []int64
		for r, err := range b.Scan(from, false) {
			switch {
			case err != nil:
				return err
			case r.Kind == ledger.Fact:
				fact := state.DescribeFact(r)
				fact.ID = ""
				adds, stated = append(adds, fact), append(stated, state.FactOf(r).StatementDigest)
			case r.Kind == ledger.Retire:
				retired = append(retired, r.Targets...)
			}
		}
		old, err := b.GetAll(retired)
		if err != nil {
			return err
		}
		for _, r := range old {
			if renewed := slices.Contains(stated, state.FactOf(r).StatementDigest); !renewed && !b.Revocations.Revoked(r) {
				replaces = append(replaces, state.DescribeFact(r))
			}
		}
		return errPreviewed
	})
	if !errors.Is(err, errPreviewed) {
		return nil, nil, err
	}
	return adds, replaces, nil
}
