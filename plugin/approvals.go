package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Approvals.

func (c *client) Hold(ctx context.Context, verdict string) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Hold, &pb.Ref{Id: verdict})
}

func (s *server) Hold(ctx context.Context, in *pb.Ref) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Hold(ctx, in.Id))
}

func (c *client) Approvals(ctx context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	return get[[]api.Approval](ctx, c, use{}, pb.MonitorClient.Approvals, wire.To[*pb.ApprovalQuery](q))
}

func (s *server) Approvals(ctx context.Context, in *pb.ApprovalQuery) (*pb.ApprovalsReply, error) {
	return reply[pb.ApprovalsReply](s.m.Approvals(ctx, wire.To[api.ApprovalQuery](in)))
}

func (c *client) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Decide, wire.To[*pb.Decision](d))
}

func (s *server) Decide(ctx context.Context, in *pb.Decision) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Decide(ctx, wire.To[api.Decision](in)))
}

func (c *client) Claim(ctx context.Context, approval string) (api.Approval, error) {
	return get[api.Approval](ctx, c, use{}, pb.MonitorClient.Claim, &pb.Ref{Id: approval})
}

func (s *server) Claim(ctx context.Context, in *pb.Ref) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Claim(ctx, in.Id))
}

func (c *client) Finish(ctx context.Context, approval string, failed bool) error {
	return do(ctx, c, use{}, pb.MonitorClient.Finish, &pb.Finishing{Approval: approval, Failed: failed})
}

func (s *server) Finish(ctx context.Context, in *pb.Finishing) (*pb.Reply, error) {
	return done(s.m.Finish(ctx, in.Approval, in.Failed))
}

func (c *client) Endorse(ctx context.Context, memory, by string) (api.Memory, error) {
	return get[api.Memory](ctx, c, use{}, pb.MonitorClient.Endorse, &pb.Signed{Id: memory, By: by})
}

func (s *server) Endorse(ctx context.Context, in *pb.Signed) (*pb.MemoryReply, error) {
	return reply[pb.MemoryReply](s.m.Endorse(ctx, in.Id, in.By))
}
