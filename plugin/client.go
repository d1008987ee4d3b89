package plugin

import (
	"context"
	"errors"
	"sync"

	"google.golang.org/grpc"

	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/internal/metrics"
	"github.com/colorfast/colorfast/plugin/internal/child"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// A client is the host's side of the monitor. Each method makes one call.
type client struct {
	plugin   *child.Supervisor
	embedder *embedding.Client
	metrics  *metrics.Metrics
	stop     func() error // ends the background work
	repairs  sync.Map     // a run's ID to a channel that closes when its repair is done
}

func (c *client) Close() error { return errors.Join(c.stop(), c.plugin.Close()) }

type method[In, Out any] func(pb.MonitorClient, context.Context, In, ...grpc.CallOption) (Out, error)

// A use is how a call concerns a run.
type use struct {
	run string
	// repair, if set, is sent when the call goes unanswered. It leaves the run as
	// a local monitor does when the call fails.
	repair func(pb.MonitorClient)
}

func using(run string) use { return use{run: run} }

// showing is for a call that changes what the model sees. If it fails, the run is tainted.
func showing(run string) use {
	return use{run, func(rpc pb.MonitorClient) {
		_, _ = rpc.See(context.Background(), &pb.Sight{Run: run, Inputs: []*pb.Input{{Channel: &pb.Channel{Source: "unseen"}}}})
	}}
}

// ending is for End. The answer's values must be marked whatever happens, and a run ends only once, so it is sent again.
func ending(e *pb.Ending) use {
	return use{e.Run, func(rpc pb.MonitorClient) { _, _ = rpc.End(context.Background(), e) }}
}

// send makes a call, once. Its error is never the monitor's: that one is in the reply.
func send[In, Out any](ctx context.Context, c *client, u use, m method[In, Out], request In) (reply Out, err error) {
	rpc, err := c.plugin.RPC()
	if err != nil {
		return reply, err
	}
	if repaired, ok := c.repairs.Load(u.run); ok {
		select {
		case <-repaired.(chan struct{}):
		case <-ctx.Done(): // so the call fails unsent
		}
	}
	if reply, err = m(rpc, ctx, request); err == nil {
		return reply, nil
	}
	if u.repair != nil && u.run != "" {
		// The caller's deadline may have passed, so the run's next call waits instead.
		repaired := make(chan struct{})
		c.repairs.Store(u.run, repaired)
		go func() {
			u.repair(rpc)
			close(repaired)
			c.repairs.CompareAndDelete(u.run, repaired)
		}()
	}
	return reply, wire.Unanswered(ctx, err)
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
