package adapter

import (
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// MaxRuns is the most runs that a monitor keeps open at once.
const MaxRuns = 100_000

// A run is one request. Nested and following runs share a mind.
type run struct {
	id string
	*mind
	reader
	request api.Request
	nested  bool
	silent  bool      // its messages are not stored
	message *draft    // the request, until it is stored
	used    time.Time // guarded by the registry

	queued map[int64]bool // the holds that this run asked for
}

// A registry holds the open runs. They live in memory only: after a restart a run is gone, never clean.
type registry struct {
	mu    sync.Mutex
	open  map[string]*run
	swept time.Time
}

func (m *Monitor) register(r *run) error {
	g, now := &m.runs, m.config.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.Sub(g.swept).Abs() > min(m.config.RunTTL/4, time.Minute) {
		g.swept = now
		for id, idle := range g.open {
			if now.Sub(idle.used) > m.config.RunTTL {
				delete(g.open, id)
			}
		}
	}
	if len(g.open) >= MaxRuns {
		return fmt.Errorf("%w: %d runs are open; end each run that you begin", api.ErrTooLarge, MaxRuns)
	}
	r.id, r.used = rand.Text(), now
	g.open[r.id] = r
	return nil
}

// lookup returns an open run, and closes it if asked.
func (m *Monitor) lookup(id string, end bool) (*run, error) {
	g, now := &m.runs, m.config.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.open[id]
	idle := r != nil && now.Sub(r.used) > m.config.RunTTL
	if end || idle {
		delete(g.open, id)
	}
	if r == nil || idle {
		return nil, fmt.Errorf("%w: it was never begun, has ended, or was idle for over %s", api.ErrNoRun, m.config.RunTTL)
	}
	r.used = now
	return r, nil
}

// acquire returns an open run with its mind locked.
func (m *Monitor) acquire(id string) (*run, error) {
	r, err := m.lookup(id, false)
	if err != nil {
		return nil, err
	}
	return r, r.lock()
}
