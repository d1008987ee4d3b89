// Package approvals lets a person decide held calls, from any process.
package approvals

import (
	"context"
	"fmt"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A Service decides the holds of one ledger.
type Service struct {
	State *state.Ledger
	Gate  *gate.Gate
	TTL   time.Duration // how long a held call can be approved and run
}

// change runs f on a hold in one transaction, and returns the hold as it then is.
func (s *Service) change(ctx context.Context, id string, f func(b *state.Batch, h state.Hold, verdict *ledger.Record) error) (a api.Approval, err error) {
	err = s.State.Update(ctx, func(b *state.Batch) error {
		record, err := b.FindKind(ledger.Hold, "held call", id)
		if err != nil {
			return err
		}
		h, err := b.Hold(record)
		if err != nil {
			return err
		}
		verdict, err := b.Get(h.VerdictPos())
		if err != nil {
			return err
		}
		if err := f(b, h, verdict); err != nil {
			return err
		}
		if h, err = b.Hold(record); err == nil {
			a, err = b.Approval(h)
		}
		return err
	})
	if err != nil {
		return api.Approval{}, err
	}
	return a, nil
}

// Hold queues the call of a verdict that was not queued at once.
func (s *Service) Hold(ctx context.Context, id string) (a api.Approval, err error) {
	err = s.State.Update(ctx, func(b *state.Batch) error {
		record, err := b.FindKind(ledger.Verdict, "verdict", id)
		if err != nil {
			return err
		}
		verdict := state.VerdictOf(record)
		if verdict.Outcome != gate.Ask {
			return check.Invalid("%s did not hold its call", id)
		}
		h, err := b.LatestHold(verdict.CallDigest)
		// A hold made since the verdict already answers it, whatever became of that hold.
		if err == nil && (h.Record == nil || h.Record.Pos < record.Pos) {
			h, err = b.Queue(record, h, s.TTL)
		}
		if err != nil {
			return err
		}
		if h.Record == nil {
			return fmt.Errorf("%w: the call rests on something revoked", api.ErrNotUsable)
		}
		a, err = b.Approval(h)
		return err
	})
	if err != nil {
		return api.Approval{}, err
	}
	return a, nil
}
