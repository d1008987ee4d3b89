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
	open     func(context.Context, int, zerolog.Logger) (api.Monitor, error)
	log      zerolog.Logger
	reranker hostReranker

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
	if in.Reranks {
		ctx = context.WithValue(ctx, rerankerKey{}, &s.reranker)
	}
	m, err := s.open(ctx, int(in.Dimensions), s.log.Level(level))
	if err == nil {
		s.m = m
		s.ready.Store(true)
	}
	return done(err)
}

func (s *server) requireOpen(ctx context.Context, in any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if !s.ready.Load() && info.Server == s && info.FullMethod != pb.Process_Open_FullMethodName {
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
