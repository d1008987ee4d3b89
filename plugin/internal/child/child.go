// Package child starts one plugin process, connects to it and stops it.
package child

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Grace is how long a plugin may take to close its monitor.
const Grace = 10 * time.Second

const handshakeTimeout = 20 * time.Second

// Install is the advice that errors give when the binary is not the right one.
const Install = "run `go install -mod=mod github.com/colorfast/colorfast/cmd/colorfast` in the host's module, and set Config.Path to that binary"

// A Spec says how to start a plugin. Its paths are absolute.
type Spec struct {
	Path, ConfigFile string
	Env              []string // NAME=value
	Checksum         []byte   // SHA-256; not checked if empty
	Dimensions       int
	Reranker         api.Reranker
	Log              zerolog.Logger
}

// A Child is a running plugin whose monitor is open.
type Child struct {
	RPC     pb.MonitorClient
	client  *goplugin.Client
	process *process
}

// Start starts a plugin and opens its monitor. ctx bounds only that.
func Start(ctx context.Context, s Spec) (*Child, error) {
	if err := s.checkSum(); err != nil {
		return nil, err
	}
	c := &Child{process: newProcess(s)}
	c.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          wire.Plugins(nil),
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		AutoMTLS:         true,
		SkipHostEnv:      true,
		StartTimeout:     handshakeTimeout,
		Logger:           hclog.NewNullLogger(),
		SyncStderr:       &logWriter{log: s.Log},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithStaticStreamWindowSize(wire.Window), grpc.WithStaticConnWindowSize(wire.Window)},
		RunnerFunc: func(_ hclog.Logger, handshake *exec.Cmd, socketDir string) (runner.Runner, error) {
			return c.process, c.process.prepare(handshake.Env, socketDir)
		},
	})
	keep := context.AfterFunc(ctx, c.process.kill)
	err := c.open(ctx, s)
	if !keep() {
		err = fmt.Errorf("starting the plugin %s: %w", s.Path, ctx.Err())
	}
	if err != nil {
		c.Kill()
		return nil, err
	}
	if s.Reranker != nil {
		go c.serveReranker(s.Reranker)
	}
	return c, nil
}

// checkSum reads the file again for each start. A SecureConfig works only once.
func (s Spec) checkSum() error {
	if len(s.Checksum) == 0 {
		return nil
	}
	hash := sha256.New()
	ok, err := (&goplugin.SecureConfig{Checksum: s.Checksum, Hash: hash}).Check(s.Path)
	if err != nil {
		return fmt.Errorf("plugin %w: %w", api.ErrUnavailable, err)
	}
	if !ok {
		return fmt.Errorf("%w: %s has the checksum %x, not %x: reinstall it or, if you replaced it yourself, update Config.Checksum",
			api.ErrInvalid, s.Path, hash.Sum(nil), s.Checksum)
	}
	return nil
}

func (c *Child) open(ctx context.Context, s Spec) error {
	conn, err := c.client.Client()
	if err != nil {
		c.Kill() // so that all it printed has been read
		return c.explain(s.Path, err)
	}
	rpc, err := conn.Dispense(wire.Name)
	if err != nil {
		return fmt.Errorf("plugin %w: %w", api.ErrUnavailable, err)
	}
	c.RPC = rpc.(pb.MonitorClient)
	reply, err := c.RPC.Open(ctx, &pb.Opening{Dimensions: int64(s.Dimensions), LogLevel: lowestLevel(s.Log).String(), Reranks: s.Reranker != nil})
	if err != nil {
		c.Kill()
		return fmt.Errorf("opening the plugin %s%s: %w", s.Path, c.process.stderr.said(), wire.Unanswered(ctx, err))
	}
	return wire.DecodeError(reply.Error)
}

// explain turns a failed handshake into advice. go-plugin's errors differ only in their text.
func (c *Child) explain(path string, err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	if strings.HasPrefix(cause, "incompatible ") {
		return fmt.Errorf("%w: %s speaks another version of the plugin protocol (%s): %s", api.ErrFormat, path, cause, Install)
	}
	return fmt.Errorf("plugin %w: %s did not answer as the colorfast command does (%.300q)%s: %s",
		api.ErrUnavailable, path, cause, c.process.stderr.said(), Install)
}

// PID returns the process's ID.
func (c *Child) PID() int { return c.process.cmd.Process.Pid }

// Exited is closed when the process has ended.
func (c *Child) Exited() <-chan struct{} { return c.process.exited }

// Status says how the process ended, once it has.
func (c *Child) Status() string { return c.process.cmd.ProcessState.String() }

// Close closes the monitor and ends the process, by force if it takes longer than Grace.
func (c *Child) Close() error {
	defer time.AfterFunc(Grace, c.process.kill).Stop()
	reply, err := c.RPC.Close(context.Background(), &pb.Empty{})
	c.client.Kill()
	if err != nil {
		return wire.Unanswered(context.Background(), err)
	}
	return wire.DecodeError(reply.Error)
}

// Kill ends the process at once, and frees its connection and socket.
func (c *Child) Kill() {
	c.process.kill()
	c.client.Kill()
	c.process.removeSocket()
}
