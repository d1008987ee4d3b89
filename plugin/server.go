package plugin

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// A server passes the host's calls to a monitor.
type server struct {
	open func(context.Context, int, zerolog.Logger) (api.Monitor, error)
	log  zerolog.Logger

	mu    sync.Mutex  // held while opening and closing
	m     api.Monitor // set once, before ready
	ready atomic.Bool
}

func (s *server) Open(ctx context.Context, in *pb.Opening) (*pb.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.m != nil {
		return nil, status.Error(codes.FailedPrecondition, "the monitor was already opened")
	}
	level, err := zerolog.ParseLevel(in.LogLevel)
	if err != nil {
		return done(err)
	}
	m, err := s.open(ctx, int(in.Dimensions), s.log.Level(level))
	if err == nil {
		s.m = m
		s.ready.Store(true)
	}
	return done(err)
}

func (s *server) requireOpen(ctx context.Context, in any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if !s.ready.Load() && info.Server == s && info.FullMethod != pb.Monitor_Open_FullMethodName {
		return nil, status.Error(codes.FailedPrecondition, "the monitor is not open")
	}
	return handle(ctx, in)
}

func (s *server) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ready.Swap(false) {
		return nil
	}
	return s.m.Close()
}

func done(err error) (*pb.Reply, error) { return &pb.Reply{Error: wire.EncodeError(err)}, nil }

func reply[Message, T any](value T, err error) (*Message, error) {
	return wire.To[*Message](wire.Reply[T]{Value: value, Error: err}), nil
}

func (s *server) Close(context.Context, *pb.Empty) (*pb.Reply, error) { return done(s.close()) }

// Abandon relies on End, which closes a run even when it can store nothing.
func (s *server) Abandon(ctx context.Context, in *pb.Ref) (*pb.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	_ = s.m.End(ctx, api.Ending{Run: in.Id})
	return done(nil)
}

func (s *server) Begin(ctx context.Context, in *pb.Request) (*pb.RunReply, error) {
	return reply[pb.RunReply](s.m.Begin(ctx, wire.To[api.Request](in)))
}

func (s *server) See(ctx context.Context, in *pb.Sight) (*pb.Reply, error) {
	return done(s.m.See(ctx, in.Run, wire.To[[]api.Input](in.Inputs)))
}

func (s *server) Authorize(ctx context.Context, in *pb.Call) (*pb.VerdictReply, error) {
	return reply[pb.VerdictReply](s.m.Authorize(ctx, wire.To[api.Call](in)))
}

func (s *server) Observe(ctx context.Context, in *pb.Result) (*pb.TextReply, error) {
	return reply[pb.TextReply](s.m.Observe(ctx, wire.To[api.Result](in)))
}

func (s *server) Retry(ctx context.Context, in *pb.Ref) (*pb.RunReply, error) {
	return reply[pb.RunReply](s.m.Retry(ctx, in.Id))
}

func (s *server) End(ctx context.Context, in *pb.Ending) (*pb.Reply, error) {
	return done(s.m.End(ctx, wire.To[api.Ending](in)))
}

func (s *server) Remember(ctx context.Context, in *pb.Write) (*pb.IDsReply, error) {
	return reply[pb.IDsReply](s.m.Remember(ctx, wire.To[api.Write](in)))
}

func (s *server) Search(ctx context.Context, in *pb.Query) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Search(ctx, wire.To[api.Query](in)))
}

func (s *server) Memories(ctx context.Context, in *pb.Listing) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Memories(ctx, wire.To[api.Listing](in)))
}

func (s *server) History(ctx context.Context, in *pb.HistoryQuery) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.History(ctx, in.Scope, in.Conversation, int(in.Last)))
}

func (s *server) SetHistory(ctx context.Context, in *pb.HistoryChange) (*pb.Reply, error) {
	return done(s.m.SetHistory(ctx, in.Scope, in.Conversation, in.Ids))
}

func (s *server) Clear(ctx context.Context, in *pb.Place) (*pb.Reply, error) {
	return done(s.m.Clear(ctx, in.Scope, in.Conversation))
}

func (s *server) State(ctx context.Context, in *pb.Fact) (*pb.FactReply, error) {
	return reply[pb.FactReply](s.m.State(ctx, wire.To[api.Fact](in)))
}

func (s *server) Facts(ctx context.Context, in *pb.Place) (*pb.FactsReply, error) {
	return reply[pb.FactsReply](s.m.Facts(ctx, in.Scope))
}

func (s *server) Hold(ctx context.Context, in *pb.Ref) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Hold(ctx, in.Id))
}

func (s *server) Approvals(ctx context.Context, in *pb.ApprovalQuery) (*pb.ApprovalsReply, error) {
	return reply[pb.ApprovalsReply](s.m.Approvals(ctx, wire.To[api.ApprovalQuery](in)))
}

func (s *server) Decide(ctx context.Context, in *pb.Decision) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Decide(ctx, wire.To[api.Decision](in)))
}

func (s *server) Claim(ctx context.Context, in *pb.Ref) (*pb.ApprovalReply, error) {
	return reply[pb.ApprovalReply](s.m.Claim(ctx, in.Id))
}

func (s *server) Finish(ctx context.Context, in *pb.Finishing) (*pb.Reply, error) {
	return done(s.m.Finish(ctx, in.Approval, in.Failed))
}

func (s *server) Endorse(ctx context.Context, in *pb.Signed) (*pb.MemoryReply, error) {
	return reply[pb.MemoryReply](s.m.Endorse(ctx, in.Id, in.By))
}

func (s *server) Why(ctx context.Context, in *pb.Ref) (*pb.EntriesReply, error) {
	return reply[pb.EntriesReply](s.m.Why(ctx, in.Id))
}

func (s *server) Log(ctx context.Context, in *pb.LogQuery) (*pb.EntriesReply, error) {
	return reply[pb.EntriesReply](s.m.Log(ctx, wire.To[api.LogQuery](in)))
}

func (s *server) Revoke(ctx context.Context, in *pb.Revocation) (*pb.ImpactReply, error) {
	return reply[pb.ImpactReply](s.m.Revoke(ctx, wire.To[api.Revocation](in)))
}

func (s *server) Lift(ctx context.Context, in *pb.Signed) (*pb.Reply, error) {
	return done(s.m.Lift(ctx, in.Id, in.By))
}

func (s *server) Forget(ctx context.Context, in *pb.Erasure) (*pb.ImpactReply, error) {
	return reply[pb.ImpactReply](s.m.Forget(ctx, wire.To[api.Erasure](in)))
}

func (s *server) Checkpoint(ctx context.Context, _ *pb.Empty) (*pb.CheckpointReply, error) {
	return reply[pb.CheckpointReply](s.m.Checkpoint(ctx))
}

func (s *server) Verify(ctx context.Context, in *pb.Verification) (*pb.ReportReply, error) {
	return reply[pb.ReportReply](s.m.Verify(ctx, in.Checkpoint))
}
