package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Store.

func (c *client) Remember(ctx context.Context, w api.Write) ([]string, error) {
	return c.embedder.Remember(ctx, w, func(ctx context.Context, w api.Write) ([]string, error) {
		return get[[]string](ctx, c, using(w.Run), pb.MonitorClient.Remember, wire.To[*pb.Write](w))
	})
}

func (s *server) Remember(ctx context.Context, in *pb.Write) (*pb.IDsReply, error) {
	return reply[pb.IDsReply](s.m.Remember(ctx, wire.To[api.Write](in)))
}

func (c *client) Search(ctx context.Context, q api.Query) ([]api.Memory, error) {
	return c.embedder.Search(ctx, q, func(ctx context.Context, q api.Query) ([]api.Memory, error) {
		return get[[]api.Memory](ctx, c, using(q.Run), pb.MonitorClient.Search, wire.To[*pb.Query](q))
	})
}

func (s *server) Search(ctx context.Context, in *pb.Query) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Search(ctx, wire.To[api.Query](in)))
}

func (c *client) Memories(ctx context.Context, l api.Listing) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, using(l.Run), pb.MonitorClient.Memories, wire.To[*pb.Listing](l))
}

func (s *server) Memories(ctx context.Context, in *pb.Listing) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Memories(ctx, wire.To[api.Listing](in)))
}

func (c *client) History(ctx context.Context, scope, conversation string, last int) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, use{}, pb.MonitorClient.History, &pb.HistoryQuery{Scope: scope, Conversation: conversation, Last: int64(last)})
}

func (s *server) History(ctx context.Context, in *pb.HistoryQuery) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.History(ctx, in.Scope, in.Conversation, int(in.Last)))
}

func (c *client) SetHistory(ctx context.Context, scope, conversation string, ids []string) error {
	return do(ctx, c, use{}, pb.MonitorClient.SetHistory, &pb.HistoryChange{Scope: scope, Conversation: conversation, Ids: ids})
}

func (s *server) SetHistory(ctx context.Context, in *pb.HistoryChange) (*pb.Reply, error) {
	return done(s.m.SetHistory(ctx, in.Scope, in.Conversation, in.Ids))
}

func (c *client) Clear(ctx context.Context, scope, conversation string) error {
	return do(ctx, c, use{}, pb.MonitorClient.Clear, &pb.Place{Scope: scope, Conversation: conversation})
}

func (s *server) Clear(ctx context.Context, in *pb.Place) (*pb.Reply, error) {
	return done(s.m.Clear(ctx, in.Scope, in.Conversation))
}

func (c *client) State(ctx context.Context, f api.Fact) (api.Fact, error) {
	return get[api.Fact](ctx, c, use{}, pb.MonitorClient.State, wire.To[*pb.Fact](f))
}

func (s *server) State(ctx context.Context, in *pb.Fact) (*pb.FactReply, error) {
	return reply[pb.FactReply](s.m.State(ctx, wire.To[api.Fact](in)))
}

func (c *client) Facts(ctx context.Context, scope string) ([]api.Fact, error) {
	return get[[]api.Fact](ctx, c, use{}, pb.MonitorClient.Facts, &pb.Place{Scope: scope})
}

func (s *server) Facts(ctx context.Context, in *pb.Place) (*pb.FactsReply, error) {
	return reply[pb.FactsReply](s.m.Facts(ctx, in.Scope))
}
