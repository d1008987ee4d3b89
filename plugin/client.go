package plugin

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin/internal/child"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// A client is the host's side of the monitor. Each method makes one call.
type client struct {
	plugin   *child.Supervisor
	embedder api.Embedder
	lost     sync.Map // the IDs of runs that were abandoned, until the plugin has confirmed it
}

func (c *client) Close() error { return c.plugin.Close() }

type method[In, Out any] func(pb.MonitorClient, context.Context, In, ...grpc.CallOption) (Out, error)

// A use is how a call concerns runs.
type use struct {
	runs []string
	// decisive says that runs[0] cannot go on if the call is not answered, because
	// the host and the monitor may then differ on what its model has seen.
	decisive bool
}

func using(runs ...string) use { return use{runs: runs} }
func decisive(run string) use  { return use{runs: []string{run}, decisive: true} }

// send makes a call, once. Its error is never the monitor's: that one is in the reply.
func send[In, Out any](ctx context.Context, c *client, u use, m method[In, Out], request In) (reply Out, err error) {
	rpc, err := c.plugin.RPC()
	if err != nil {
		return reply, err
	}
	for _, run := range u.runs {
		if _, lost := c.lost.Load(run); lost && run != "" {
			return reply, fmt.Errorf("%w: an earlier call on it went unanswered, so begin a new one", api.ErrNoRun)
		}
	}
	if reply, err = m(rpc, ctx, request); err == nil {
		return reply, nil
	}
	if u.decisive {
		c.abandon(rpc, u.runs[0])
	}
	return reply, wire.Unanswered(ctx, err)
}

// abandon closes a run without making the caller wait past its deadline.
func (c *client) abandon(rpc pb.MonitorClient, run string) {
	c.lost.Store(run, true)
	go func() {
		if _, err := rpc.Abandon(context.Background(), &pb.Ref{Id: run}); err == nil {
			c.lost.Delete(run)
		}
	}()
}

// get makes a call that returns a value.
func get[T, In, Out any](ctx context.Context, c *client, u use, m method[In, Out], request In) (value T, err error) {
	out, err := send(ctx, c, u, m, request)
	if err != nil {
		return value, err
	}
	r := wire.To[wire.Reply[T]](out)
	return r.Value, r.Error
}

// do makes a call that returns only an error.
func do[In any](ctx context.Context, c *client, u use, m method[In, *pb.Reply], request In) error {
	out, err := send(ctx, c, u, m, request)
	if err != nil {
		return err
	}
	return wire.DecodeError(out.Error)
}

func (c *client) Begin(ctx context.Context, r api.Request) (_ api.Run, err error) {
	if r.Vector, err = api.EmbedText(ctx, c.embedder, r.Text, r.Vector); err != nil {
		return api.Run{}, err
	}
	return get[api.Run](ctx, c, using(r.Parent, r.Follows), pb.MonitorClient.Begin, wire.To[*pb.Request](r))
}

func (c *client) See(ctx context.Context, run string, inputs []api.Input) error {
	return do(ctx, c, decisive(run), pb.MonitorClient.See, &pb.Sight{Run: run, Inputs: wire.To[[]*pb.Input](inputs)})
}

func (c *client) Authorize(ctx context.Context, call api.Call) (api.Verdict, error) {
	v, err := get[api.Verdict](ctx, c, using(call.Run), pb.MonitorClient.Authorize, wire.To[*pb.Call](call))
	if err != nil && v.Outcome != gate.Deny {
		v = api.Verdict{
			Tool:    call.Tool,
			Outcome: gate.Deny,
			Reason:  "the plugin gave no verdict",
			Refusal: "Refused: this call could not be checked, so it was not run.",
		}
	}
	return v, err
}

func (c *client) Observe(ctx context.Context, r api.Result) (string, error) {
	return get[string](ctx, c, decisive(r.Run), pb.MonitorClient.Observe, wire.To[*pb.Result](r))
}

func (c *client) Retry(ctx context.Context, run string) (api.Run, error) {
	return get[api.Run](ctx, c, decisive(run), pb.MonitorClient.Retry, &pb.Ref{Id: run})
}

func (c *client) End(ctx context.Context, e api.Ending) (err error) {
	if e.Vector, err = api.EmbedText(ctx, c.embedder, e.Answer, e.Vector); err != nil {
		// With no vector the monitor fails as it would with our embedder, and closes the run.
		_ = do(ctx, c, decisive(e.Run), pb.MonitorClient.End, wire.To[*pb.Ending](e))
		return err
	}
	return do(ctx, c, decisive(e.Run), pb.MonitorClient.End, wire.To[*pb.Ending](e))
}
