package runs

import (
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
)

// What a run is reckoned to hold. TestOpenRunsStayWithinTheirMemory holds these to the real heap.
const (
	runSize   = 32 << 10
	eventSize = 1 << 10
	valueSize = 400
)

// An account is a run's share of the memory for open runs.
type account struct {
	registry *registry // nil until the run is open
	charged  int64     // guarded by the registry
	counted  int       // how many of the model's events are in events
	events   int64
	inputs   int64 // of its calls
}

// size reckons what a run holds. Runs that share a model each count all of it.
func (r *run) size() int64 {
	for _, e := range r.Events[r.counted:] {
		r.events += eventSize + textSize(e.Text.Text, e.Trust.Vouches() || e.Authored) + int64(valueSize*len(e.Carried))
	}
	r.counted = len(r.Events)
	return runSize + r.events + r.inputs + 4*int64(len(r.request.Vector)+len(r.request.QueryVector))
}

// textSize reckons what a text takes in a run. Every value of one that vouches is indexed.
func textSize(text string, vouches bool) int64 {
	if vouches {
		return 48 * int64(len(text))
	}
	return 4 * int64(len(text))
}

// Unlock charges the run for what it has come to hold, and unlocks its model.
func (r *run) Unlock() {
	defer r.model.Unlock()
	if g := r.registry; g != nil {
		size := r.size()
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.open[r.id] == r {
			g.charge(r, size)
		}
	}
}

func (g *registry) charge(r *run, size int64) {
	g.memory += size - r.charged
	if g.byScope[r.Scope] += size - r.charged; g.byScope[r.Scope] == 0 {
		delete(g.byScope, r.Scope)
	}
	r.charged = size
}

// Memory returns how many bytes the open runs are reckoned to hold.
func (s *Service) Memory() int64 {
	s.registry.mu.Lock()
	defer s.registry.mu.Unlock()
	return s.registry.memory
}

// Admit refuses a request at once if there is no room for even an empty run.
func (s *Service) Admit(req api.Request) error {
	s.registry.mu.Lock()
	defer s.registry.mu.Unlock()
	return s.admit(req.Scope, 0)
}

// admit lets new runs fill three quarters of the memory, so that open ones can finish. A scope gets
// no more than it leaves free, so that one user cannot shut the others out. The registry must be locked.
func (s *Service) admit(scope string, size int64) error {
	s.sweep()
	g := &s.registry
	if free := s.MaxMemory/4*3 - g.memory; free <= g.byScope[scope] || free < size {
		return s.full()
	}
	return nil
}

// roomFor refuses a reckoned size that an open run has no room for. Here too a scope gets no more than it leaves free.
func (s *Service) roomFor(r *run, size int64) error {
	g := &s.registry
	g.mu.Lock()
	defer g.mu.Unlock()
	s.sweep()
	if s.MaxMemory-g.memory-size < g.byScope[r.Scope] {
		return s.full()
	}
	return nil
}

func (s *Service) full() error {
	return fmt.Errorf("%w: %d open runs hold %d MiB, and leave this scope no room; end each run that you begin, or raise RunMemory",
		api.ErrTooLarge, len(s.registry.open), s.registry.memory>>20)
}
