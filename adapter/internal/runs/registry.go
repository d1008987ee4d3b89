package runs

import (
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// maxRuns is the most runs that a monitor keeps open at once.
const maxRuns = 100_000

// A registry holds the open runs. They live in memory only: after a restart a run is gone, never clean.
type registry struct {
	mu    sync.Mutex
	open  map[string]*run
	swept time.Time
}

func (s *Service) register(r *run) error {
	g, now := &s.registry, s.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.Sub(g.swept).Abs() > min(s.RunTTL/4, time.Minute) {
		g.swept = now
		for id, idle := range g.open {
			if now.Sub(idle.used) > s.RunTTL {
				delete(g.open, id)
			}
		}
	}
	if len(g.open) >= maxRuns {
		return fmt.Errorf("%w: %d runs are open; end each run that you begin", api.ErrTooLarge, maxRuns)
	}
	r.id, r.used = rand.Text(), now
	if g.open == nil {
		g.open = map[string]*run{}
	}
	g.open[r.id] = r
	return nil
}

// lookup returns an open run, and closes it if asked.
func (s *Service) lookup(id string, end bool) (*run, error) {
	g, now := &s.registry, s.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.open[id]
	idle := r != nil && now.Sub(r.used) > s.RunTTL
	if end || idle {
		delete(g.open, id)
	}
	if r == nil || idle {
		return nil, fmt.Errorf("%w: it was never begun, has ended, or was idle for over %s", api.ErrNoRun, s.RunTTL)
	}
	r.used = now
	return r, nil
}

// acquire returns an open run with its model locked.
func (s *Service) acquire(id string) (*run, error) {
	r, err := s.lookup(id, false)
	if err != nil {
		return nil, err
	}
	return r, r.Lock()
}
