package child

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
)

const (
	firstDelay  = 100 * time.Millisecond
	lastDelay   = 10 * time.Second // also how long a plugin must live for the delay to start over
	openTimeout = 5 * time.Minute
)

var errClosed = fmt.Errorf("plugin %w: the monitor is closed", api.ErrUnavailable)

// A Supervisor keeps one plugin running.
type Supervisor struct {
	spec  Spec
	state atomic.Pointer[state]
	stop  context.CancelFunc
	done  chan struct{}
	err   error // from closing; set before done
}

// A state is a connection, or the reason that there is none.
type state struct {
	rpc pb.MonitorClient
	err error
}

// Supervise starts a plugin, and starts it again whenever it dies. ctx bounds only the first start.
func Supervise(ctx context.Context, spec Spec) (*Supervisor, error) {
	c, err := Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	s := &Supervisor{spec: spec, stop: stop, done: make(chan struct{})}
	s.up(c)
	go s.watch(life, c)
	return s, nil
}

// RPC returns the running plugin's connection. It never waits for one.
func (s *Supervisor) RPC() (pb.MonitorClient, error) {
	now := s.state.Load()
	return now.rpc, now.err
}

// Close stops the plugin for good, and waits until it has exited.
func (s *Supervisor) Close() error {
	s.stop()
	<-s.done
	return s.err
}

func (s *Supervisor) watch(life context.Context, c *Child) {
	defer close(s.done)
	defer s.state.Store(&state{err: errClosed})
	for delay := firstDelay; ; {
		started := time.Now()
		select {
		case <-life.Done():
			s.state.Store(&state{err: errClosed})
			s.err = c.Close()
			return
		case <-c.Exited():
		}
		if time.Since(started) > lastDelay {
			delay = firstDelay
		}
		s.down(fmt.Errorf("it ended (%s)", c.Status()), delay)
		c.Kill()
		for c = nil; c == nil; {
			select {
			case <-life.Done():
				return
			case <-time.After(delay):
			}
			delay = min(2*delay, lastDelay)
			c = s.restart(life, delay)
		}
	}
}

// restart tries once. next is the delay that follows a failure.
func (s *Supervisor) restart(life context.Context, next time.Duration) *Child {
	ctx, cancel := context.WithTimeout(life, openTimeout)
	defer cancel()
	c, err := Start(ctx, s.spec)
	if err == nil {
		s.up(c)
	} else if life.Err() == nil {
		s.down(err, next)
	}
	return c
}

func (s *Supervisor) up(c *Child) {
	s.state.Store(&state{rpc: c.RPC})
	s.spec.Log.Info().Int("pid", c.PID()).Msg("plugin started")
}

// down refuses calls. It keeps only the cause's text, which is not about the caller's own input.
func (s *Supervisor) down(cause error, delay time.Duration) {
	s.state.Store(&state{err: fmt.Errorf("plugin %w until it has restarted: %s", api.ErrUnavailable, cause.Error())})
	s.spec.Log.Error().Err(cause).Stringer("restart_in", delay).Msg("plugin down")
}
