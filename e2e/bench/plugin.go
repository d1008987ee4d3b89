package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter/api"
)

// A barePlugin has only go-plugin's own health check.
type barePlugin struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (barePlugin) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return nil }

func (barePlugin) GRPCClient(context.Context, *goplugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, nil
}

var (
	handshake   = goplugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "BARE_PLUGIN", MagicCookieValue: "yes"}
	barePlugins = goplugin.PluginSet{"bare": barePlugin{}}
)

// serveBare answers at once or, given a directory, after one durable append there.
func serveBare(dir []string) {
	var options []grpc.ServerOption
	if len(dir) > 0 {
		file := plainFileIn(dir[0])
		options = append(options, grpc.UnaryInterceptor(func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			file.append(0)
			return handle(ctx, in)
		}))
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake, Plugins: barePlugins, Logger: hclog.NewNullLogger(),
		GRPCServer: func(tls []grpc.ServerOption) *grpc.Server { return grpc.NewServer(append(tls, options...)...) },
	})
}

func launchBare(dir ...string) (ping func(int), kill func()) {
	client := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: handshake, Plugins: barePlugins, Cmd: exec.Command(must(os.Executable()), append([]string{pluginChild}, dir...)...),
		AutoMTLS: true, AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC}, Logger: hclog.NewNullLogger(),
	})
	bare := must(client.Client())
	return func(int) { check(bare.Ping()) }, client.Kill
}

// pluginCalls times the same operations on a local monitor and on the real plugin binary.
func pluginCalls(b *bench) {
	empty, kill := launchBare()
	defer kill()
	syncing, kill := launchBare(b.tempDir())
	defer kill()
	embedder, query := b.embedder(1024, 384), b.queries()
	local, remote := b.site().local(embedder), b.site().plugin(embedder)
	defer local.Close()
	defer remote.Close()

	calls := b.n(300)
	compare := func(what string, remote, local func(int)) {
		t := race(calls, 1, remote, local, empty)
		added := max(t[0]-t[1], time.Nanosecond)
		row("added by "+what, short(added), "empty go-plugin call: "+short(t[2]), fmt.Sprintf("%.2f round trips", float64(added)/float64(t[2])))
	}
	compare("a bare go-plugin to an append and fdatasync", syncing, b.plainFile().append)
	for _, op := range []struct {
		name string
		make func(api.Monitor) func(int)
	}{
		{"an allowed action", func(mem api.Monitor) func(int) { return b.payer(mem, "ana").payments(calls * (rounds + 1)) }},
		{"a top-10 search", func(mem api.Monitor) func(int) {
			b.fill(mem, "ben", handbook, 100)
			return func(i int) {
				must(mem.Search(b.ctx, api.Query{Scope: "ben", Text: query(i), Limit: 10, Documents: true}))
			}
		}},
		{"storing a memory", func(mem api.Monitor) func(int) {
			return func(i int) { must(mem.Remember(b.ctx, api.Write{Scope: "cy", Items: []api.Item{{Text: query(i)}}})) }
		}},
	} {
		compare("the plugin to "+op.name, op.make(remote), op.make(local))
	}
}
