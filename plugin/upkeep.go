package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Upkeep.

func (c *client) Backfill(ctx context.Context, done []api.Embedding) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, use{}, pb.MonitorClient.Backfill, &pb.Embeddings{Done: wire.To[[]*pb.Embedding](done)})
}

func (s *server) Backfill(ctx context.Context, in *pb.Embeddings) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Backfill(ctx, wire.To[[]api.Embedding](in.Done)))
}

func (c *client) Health(ctx context.Context) (api.Health, error) {
	h, err := get[api.Health](ctx, c, use{}, pb.MonitorClient.Health, &pb.Empty{})
	h.DeferredEmbeddings += c.embedder.Deferred()
	return h, err
}

func (s *server) Health(ctx context.Context, _ *pb.Empty) (*pb.HealthReply, error) {
	return reply[pb.HealthReply](s.m.Health(ctx))
}
