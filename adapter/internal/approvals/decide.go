package approvals

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Decide approves or declines a held call. An approval can be declined until it is used.
func (s *Service) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	if err := checkDecision(d); err != nil {
		return api.Approval{}, err
	}
	return s.change(ctx, d.ID, func(b *state.Batch, h state.Hold, verdict *ledger.Record) error { return decide(b, h, verdict, d) })
}

func checkDecision(d api.Decision) error {
	if d.For < 0 || d.Remember != "" && !d.Approve {
		return check.Invalid("only an approval is remembered, and for a time that is not negative")
	}
	return errors.Join(check.Required("who decides", d.By), check.Subject(d.Remember), check.Text("the reason", d.Reason, api.MaxName))
}

func decide(b *state.Batch, h state.Hold, verdict *ledger.Record, d api.Decision) error {
	switch {
	case !h.Open(), d.Approve && h.State == api.Approved, d.If != "" && d.If != h.State:
		return h.Unusable()
	case !d.Approve:
		b.DeclineValues(h, d.By, d.Reason, state.VerdictOf(verdict))
		return unremember(b, h, d.By)
	}
	approval := b.Approve(h, d.By)
	if d.Remember == "" {
		return nil
	}
	return remember(b, state.VerdictOf(verdict), approval, d)
}
