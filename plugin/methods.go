package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

func (c *client) Remember(ctx context.Context, w api.Write) (_ []string, err error) {
	if w.Items, err = api.EmbedItems(ctx, c.embedder, w.Items); err != nil {
		return nil, err
	}
	return get[[]string](ctx, c, using(w.Run), pb.MonitorClient.Remember, wire.To[*pb.Write](w))
}

func (c *client) Search(ctx context.Context, q api.Query) (_ []api.Memory, err error) {
	if q.Vector, err = api.EmbedText(ctx, c.embedder, q.Text, q.Vector); err != nil {
		return nil, err
	}
	return get[[]api.Memory](ctx, c, using(q.Run), pb.MonitorClient.Search, wire.To[*pb.Query](q))
}

func (c *client) Memories(ctx context.Context, l api.Listing) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, using(l.Run), pb.MonitorClient.Memories, wire.To[*pb.Listing](l))
}

func (c *client) History(ctx context.Context, scope, conversation string, last int) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, use{}, pb.MonitorClient.History, &pb.HistoryQuery{Scope: scope, Conversation: conversation, Last: int64(last)})
}

func (c *client) SetHistory(ctx context.Context, scope, conversation string, ids []string) error {
	return do(ctx, c, use{}, pb.MonitorClient.SetHistory, &pb.HistoryChange{Scope: scope, Conversation: conversation, Ids: ids})
}

func (c *client) Clear(ctx context.Context, scope, conversation string) error {
	return do(ctx, c, use{}, pb.MonitorClient.Clear, &pb.Place{Scope: scope, Conversation: conversation})
}

func (c *client) State(ctx context.Context, f api.Fact) (api.Fact, error) {
	return get[api.Fact](ctx, c, use{}, pb.MonitorClient.State, wire.To[*pb.Fact](f))
}

func (c *client) Facts(ctx context.Context, scope string) ([]api.Fact, error) {
	return get[[]api.Fact](ctx, c, use{}, pb.MonitorClient.Facts, &pb.Place{Scope: scope})
}

func (c *client) Hold(ctx context.Context, verdict string) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Hold, &pb.Ref{Id: verdict})
}

func (c *client) Approvals(ctx context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	return get[[]api.Approval](ctx, c, use{}, pb.MonitorClient.Approvals, wire.To[*pb.ApprovalQuery](q))
}

func (c *client) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Decide, wire.To[*pb.Decision](d))
}

func (c *client) Claim(ctx context.Context, approval string) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Claim, &pb.Ref{Id: approval})
}

func (c *client) Finish(ctx context.Context, approval string, failed bool) error {
	return do(ctx, c, use{}, pb.MonitorClient.Finish, &pb.Finishing{Approval: approval, Failed: failed})
}

func (c *client) Endorse(ctx context.Context, memory, by string) (api.Memory, error) {
	return get[api.Memory](ctx, c, use{}, pb.MonitorClient.Endorse, &pb.Signed{Id: memory, By: by})
}

func (c *client) Why(ctx context.Context, id string) ([]api.Entry, error) {
	return get[[]api.Entry](ctx, c, use{}, pb.MonitorClient.Why, &pb.Ref{Id: id})
}

func (c *client) Log(ctx context.Context, q api.LogQuery) ([]api.Entry, error) {
	return get[[]api.Entry](ctx, c, use{}, pb.MonitorClient.Log, wire.To[*pb.LogQuery](q))
}

func (c *client) Revoke(ctx context.Context, r api.Revocation) (api.Impact, error) {
	return get[api.Impact](ctx, c, use{}, pb.MonitorClient.Revoke, wire.To[*pb.Revocation](r))
}

func (c *client) Lift(ctx context.Context, revocation, by string) error {
	return do(ctx, c, use{}, pb.MonitorClient.Lift, &pb.Signed{Id: revocation, By: by})
}

func (c *client) Forget(ctx context.Context, e api.Erasure) (api.Impact, error) {
	return get[api.Impact](ctx, c, use{}, pb.MonitorClient.Forget, wire.To[*pb.Erasure](e))
}

func (c *client) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	return get[api.Checkpoint](ctx, c, use{}, pb.MonitorClient.Checkpoint, &pb.Empty{})
}

func (c *client) Verify(ctx context.Context, checkpoint string) (api.Report, error) {
	return get[api.Report](ctx, c, use{}, pb.MonitorClient.Verify, &pb.Verification{Checkpoint: checkpoint})
}
