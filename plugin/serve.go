package plugin

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/child"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Started reports whether a host started this process as its plugin.
func Started() bool {
	return os.Getenv(wire.Handshake.MagicCookieKey) == wire.Handshake.MagicCookieValue
}

// Serve makes this process a plugin, and returns once the host has closed it or
// died. It takes over standard input and output; print nothing before calling it.
//
// open is called once, with the size of the host's vectors and a logger whose
// lines reach the host's. Its ctx bounds the opening only, and its error is
// what Launch returns. Serve closes the monitor.
func Serve(open func(ctx context.Context, dimensions int, log zerolog.Logger) (api.Monitor, error)) error {
	if !Started() {
		return errors.New("only a host program can start the plugin: call plugin.Launch from Go")
	}
	if os.Getenv("PLUGIN_CLIENT_CERT") == "" {
		return errors.New("the host sent no certificate: start the plugin with plugin.Launch, which uses mutual TLS")
	}
	// These come with the host's death, and must not end the process before it has tidied up.
	signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go func() {
		// Only the host holds the other end, so it closes however the host ends.
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()

	// goplugin.Serve replaces os.Stderr, so both loggers take it now.
	s := &server{open: open, log: zerolog.New(zerolog.SyncWriter(os.Stderr))}
	s.reranker.asked = make(chan *pb.Ranking)
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins:         wire.Plugins(s),
		Logger:          hclog.New(&hclog.LoggerOptions{Output: os.Stderr, Level: hclog.Warn, DisableTime: true}),
		GRPCServer: func(opts []grpc.ServerOption) *grpc.Server {
			g := grpc.NewServer(append(opts,
				grpc.MaxRecvMsgSize(math.MaxInt32),
				grpc.StaticStreamWindowSize(wire.Window),
				grpc.StaticConnWindowSize(wire.Window),
				// go-plugin's own two streams and AwaitRanking each keep a worker.
				grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0)+3)),
				grpc.UnaryInterceptor(s.requireOpen))...)
			context.AfterFunc(ctx, g.Stop)
			return g
		},
	})
	_ = os.Remove(os.Getenv(goplugin.EnvUnixSocketDir)) // a dead host cannot

	closed := make(chan error, 1)
	go func() { closed <- s.close() }()
	select {
	case err := <-closed:
		return err
	case <-time.After(child.Grace):
		return errors.New("the monitor did not close in time")
	}
}
