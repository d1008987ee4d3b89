package approvals

import (
	"context"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Claim uses an approval up, for a caller that runs the call itself.
func (s *Service) Claim(ctx context.Context, id string) (api.Approval, error) {
	return s.change(ctx, id, func(b *state.Batch, h state.Hold, record *ledger.Record) error {
		if h.State != api.Approved {
			return h.Unusable()
		}
		held := state.VerdictOf(record)
		if !b.Keys.JudgedUnder(held, s.Gate.Digest()) {
			return fmt.Errorf("%w: the policy has changed since %s was held", api.ErrNotUsable, id)
		}
		call, err := s.Gate.Parse(held.Tool, held.Input)
		if err != nil {
			return fmt.Errorf("%w: %w", api.ErrNotUsable, err)
		}
		allowed := b.Keys.NewVerdict(state.Verdict{
			Scope: held.Scope, Conversation: held.Conversation, Request: held.Request, Via: held.Via, Trust: held.Trust,
			Tool: held.Tool, Input: held.Input, Risk: held.Risk, CallDigest: held.CallDigest, Thread: held.Thread, UsesOrder: call.UsesOrder(),
			Outcome: gate.Allow, Reason: state.ReasonApproved, By: h.By, Support: []int64{h.ApprovedAt},
		})
		b.Use(h, b.Add(allowed, record))
		return nil
	})
}

// Finish records how an approved call ended.
func (s *Service) Finish(ctx context.Context, id string, failed bool) error {
	_, err := s.change(ctx, id, func(b *state.Batch, h state.Hold, _ *ledger.Record) error {
		switch {
		case h.State != api.Started:
			return h.Unusable()
		case failed:
			b.Finish(h, api.Failed)
		default:
			b.Finish(h, api.Done)
		}
		return nil
	})
	return err
}
