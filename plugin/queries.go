package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Queries.

func (c *client) CountApprovals(ctx context.Context, q api.ApprovalQuery) ([]api.ApprovalCount, error) {
	return get[[]api.ApprovalCount](ctx, c, use{}, pb.MonitorClient.CountApprovals, wire.To[*pb.ApprovalQuery](q))
}

func (s *server) CountApprovals(ctx context.Context, in *pb.ApprovalQuery) (*pb.ApprovalCountsReply, error) {
	return reply[pb.ApprovalCountsReply](s.m.CountApprovals(ctx, wire.To[api.ApprovalQuery](in)))
}

func (c *client) Review(ctx context.Context, d api.Decision) (api.Review, error) {
	return get[api.Review](ctx, c, use{}, pb.MonitorClient.Review, wire.To[*pb.Decision](d))
}

func (s *server) Review(ctx context.Context, in *pb.Decision) (*pb.ReviewReply, error) {
	return reply[pb.ReviewReply](s.m.Review(ctx, wire.To[api.Decision](in)))
}

func (c *client) Find(ctx context.Context, s api.Selection) ([]api.Entry, error) {
	return get[[]api.Entry](ctx, c, use{}, pb.MonitorClient.Find, wire.To[*pb.Selection](s))
}

func (s *server) Find(ctx context.Context, in *pb.Selection) (*pb.EntriesReply, error) {
	return reply[pb.EntriesReply](s.m.Find(ctx, wire.To[api.Selection](in)))
}

func (c *client) Count(ctx context.Context, s api.Selection, by []api.Grouping) ([]api.Tally, error) {
	return get[[]api.Tally](ctx, c, use{}, pb.MonitorClient.Count, &pb.Counting{Selection: wire.To[*pb.Selection](s), By: wire.To[[]string](by)})
}

func (s *server) Count(ctx context.Context, in *pb.Counting) (*pb.TalliesReply, error) {
	return reply[pb.TalliesReply](s.m.Count(ctx, wire.To[api.Selection](in.Selection), wire.To[[]api.Grouping](in.By)))
}
