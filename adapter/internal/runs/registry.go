package runs

import (
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// A registry holds the open runs. They live in memory only: after a restart a run is gone, never clean.
type registry struct {
	mu      sync.Mutex
	open    map[string]*run
	swept   time.Time
	memory  int64            // that the open runs are reckoned to hold
	byScope map[string]int64 // the same
}

// register opens a run whose model is locked.
func (s *Service) register(r *run) error {
	size := r.size()
	g, now := &s.registry, s.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := s.admit(r.Scope, size); err != nil {
		return err
	}
	if g.open == nil {
		g.open, g.byScope = map[string]*run{}, map[string]int64{}
	}
	r.id, r.used, r.registry = rand.Text(), now, g
	g.open[r.id] = r
	g.charge(r, size)
	return nil
}

// sweep closes the idle runs, now and then. The registry must be locked.
func (s *Service) sweep() {
	g, now := &s.registry, s.Now()
	if now.Sub(g.swept).Abs() <= min(s.RunTTL/4, time.Minute) {
		return
	}
	g.swept = now
	for _, r := range g.open {
		if now.Sub(r.used) > s.RunTTL {
			g.close(r)
		}
	}
}

func (g *registry) close(r *run) {
	g.charge(r, 0)
	delete(g.open, r.id)
}

// lookup returns an open run, and closes it if asked.
func (s *Service) lookup(id string, end bool) (*run, error) {
	g, now := &s.registry, s.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.open[id]
	idle := r != nil && now.Sub(r.used) > s.RunTTL
	if r != nil && (end || idle) {
		g.close(r)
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
