package wire

import (
	"context"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/plugin/internal/pb"
)

// Handshake tells the command that a host started it. It is no secret.
var Handshake = goplugin.HandshakeConfig{
	ProtocolVersion:  pb.Version,
	MagicCookieKey:   "COLORFAST_PLUGIN",
	MagicCookieValue: "monitor",
}

// Window is the flow-control window of both sides. Fixing it spares the ping
// that gRPC otherwise sends after each message to size it.
const Window = 16 << 20

// Name is the one entry of Plugins. Dispensing it gives a pb.MonitorClient.
const Name = "monitor"

// Plugins returns the plugin set of both sides. A host passes nil.
func Plugins(s pb.MonitorServer) goplugin.PluginSet {
	return goplugin.PluginSet{Name: grpcPlugin{server: s}}
}

type grpcPlugin struct {
	goplugin.NetRPCUnsupportedPlugin
	server pb.MonitorServer
}

func (p grpcPlugin) GRPCServer(_ *goplugin.GRPCBroker, s *grpc.Server) error {
	pb.RegisterMonitorServer(s, p.server)
	return nil
}

func (grpcPlugin) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pb.NewMonitorClient(conn), nil
}
