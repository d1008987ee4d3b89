package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Audit.

func (c *client) Why(ctx context.Context, id string) ([]api.Entry, error) {
	return get[[]api.Entry](ctx, c, use{}, pb.MonitorClient.Why, &pb.Ref{Id: id})
}

func (s *server) Why(ctx context.Context, in *pb.Ref) (*pb.EntriesReply, error) {
	return reply[pb.EntriesReply](s.m.Why(ctx, in.Id))
}

func (c *client) Log(ctx context.Context, q api.LogQuery) ([]api.Entry, error) {
	return get[[]api.Entry](ctx, c, use{}, pb.MonitorClient.Log, wire.To[*pb.LogQuery](q))
}

func (s *server) Log(ctx context.Context, in *pb.LogQuery) (*pb.EntriesReply, error) {
	return reply[pb.EntriesReply](s.m.Log(ctx, wire.To[api.LogQuery](in)))
}

func (c *client) Revoke(ctx context.Context, r api.Revocation) (api.Impact, error) {
	return get[api.Impact](ctx, c, use{}, pb.MonitorClient.Revoke, wire.To[*pb.Revocation](r))
}

func (s *server) Revoke(ctx context.Context, in *pb.Revocation) (*pb.ImpactReply, error) {
	return reply[pb.ImpactReply](s.m.Revoke(ctx, wire.To[api.Revocation](in)))
}

func (c *client) Lift(ctx context.Context, revocation, by string) error {
	return do(ctx, c, use{}, pb.MonitorClient.Lift, &pb.Signed{Id: revocation, By: by})
}

func (s *server) Lift(ctx context.Context, in *pb.Signed) (*pb.Reply, error) {
	return done(s.m.Lift(ctx, in.Id, in.By))
}

func (c *client) Forget(ctx context.Context, e api.Erasure) (api.Impact, error) {
	return get[api.Impact](ctx, c, use{}, pb.MonitorClient.Forget, wire.To[*pb.Erasure](e))
}

func (s *server) Forget(ctx context.Context, in *pb.Erasure) (*pb.ImpactReply, error) {
	return reply[pb.ImpactReply](s.m.Forget(ctx, wire.To[api.Erasure](in)))
}

func (c *client) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	return get[api.Checkpoint](ctx, c, use{}, pb.MonitorClient.Checkpoint, &pb.Empty{})
}

func (s *server) Checkpoint(ctx context.Context, _ *pb.Empty) (*pb.CheckpointReply, error) {
	return reply[pb.CheckpointReply](s.m.Checkpoint(ctx))
}

func (c *client) Verify(ctx context.Context, checkpoint string) (api.Report, error) {
	return get[api.Report](ctx, c, use{}, pb.MonitorClient.Verify, &pb.Verification{Checkpoint: checkpoint})
}

func (s *server) Verify(ctx context.Context, in *pb.Verification) (*pb.ReportReply, error) {
	return reply[pb.ReportReply](s.m.Verify(ctx, in.Checkpoint))
}
