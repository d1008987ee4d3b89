package plugin

import (
	"cmp"
	"context"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Runs.

func (c *client) Begin(ctx context.Context, r api.Request) (api.Run, error) {
	return c.embedder.Begin(ctx, r, func(ctx context.Context, r api.Request) (api.Run, error) {
		return get[api.Run](ctx, c, using(cmp.Or(r.Parent, r.Follows)), pb.MonitorClient.Begin, wire.To[*pb.Request](r))
	})
}

func (s *server) Begin(ctx context.Context, in *pb.Request) (*pb.RunReply, error) {
	return reply[pb.RunReply](s.m.Begin(ctx, wire.To[api.Request](in)))
}

func (c *client) See(ctx context.Context, run string, inputs []api.Input) error {
	return do(ctx, c, showing(run), pb.MonitorClient.See, &pb.Sight{Run: run, Inputs: wire.To[[]*pb.Input](inputs)})
}

func (s *server) See(ctx context.Context, in *pb.Sight) (*pb.Reply, error) {
	return done(s.m.See(ctx, in.Run, wire.To[[]api.Input](in.Inputs)))
}

func (c *client) Authorize(ctx context.Context, call api.Call) (api.Verdict, error) {
	started := time.Now()
	v, err := get[api.Verdict](ctx, c, using(call.Run), pb.MonitorClient.Authorize, wire.To[*pb.Call](call))
	if err != nil && v.Outcome != gate.Deny {
		v = api.Verdict{
			Tool:    call.Tool,
			Outcome: gate.Deny,
			Reason:  "the plugin gave no verdict",
			Refusal: "Refused: this call could not be checked, so it was not run.",
		}
	}
	c.metrics.Decided(ctx, v, started)
	return v, err
}

func (s *server) Authorize(ctx context.Context, in *pb.Call) (*pb.VerdictReply, error) {
	return reply[pb.VerdictReply](s.m.Authorize(ctx, wire.To[api.Call](in)))
}

func (c *client) Observe(ctx context.Context, r api.Result) (string, error) {
	return get[string](ctx, c, showing(r.Run), pb.MonitorClient.Observe, wire.To[*pb.Result](r))
}

func (s *server) Observe(ctx context.Context, in *pb.Result) (*pb.TextReply, error) {
	return reply[pb.TextReply](s.m.Observe(ctx, wire.To[api.Result](in)))
}

func (c *client) Retry(ctx context.Context, run string) (api.Run, error) {
	return get[api.Run](ctx, c, showing(run), pb.MonitorClient.Retry, &pb.Ref{Id: run})
}

func (s *server) Retry(ctx context.Context, in *pb.Ref) (*pb.RunReply, error) {
	return reply[pb.RunReply](s.m.Retry(ctx, in.Id))
}

func (c *client) End(ctx context.Context, e api.Ending) error {
	return c.embedder.End(ctx, e, func(ctx context.Context, e api.Ending) error {
		in := wire.To[*pb.Ending](e)
		return do(ctx, c, ending(in), pb.MonitorClient.End, in)
	})
}

func (s *server) End(ctx context.Context, in *pb.Ending) (*pb.Reply, error) {
	return done(s.m.End(ctx, wire.To[api.Ending](in)))
}
