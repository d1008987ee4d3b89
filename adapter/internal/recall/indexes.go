package recall

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

const (
	// indexBudget is the bytes past which the indexes searched longest ago are dropped.
	indexBudget = 256 << 20
	// buildPatience is how long searches wait for a scope's index. Then they go by vectors until it is ready.
	buildPatience = 3 * time.Second
	buildTimeout  = 10 * time.Minute
)

// indexes holds the word indexes of the scopes that were searched lately. They are only in memory,
// so they need nothing of the store, and leave nothing in it to erase.
type indexes struct {
	mu      sync.Mutex
	byScope map[string]*list.Element
	recent  list.List // of *build, the last searched first
	size    int
}

// A build is an index that may not be ready yet.
type build struct {
	*scopeIndex
	started time.Time
	done    chan struct{}
	err     error // set before done is closed
	size    int   // as counted in indexes.size
}

// index returns a scope's word index with all that the snapshot has, or nil if it is not ready.
// It takes texts from known where it can.
func (s *Service) index(ctx context.Context, snap *state.Snapshot, scope string, known []label.Checked) (*scopeIndex, error) {
	for range 2 {
		b := s.startBuild(ctx, scope)
		if ready, err := b.wait(ctx); !ready {
			return nil, err
		}
		current, err := b.catchUp(ctx, s.Backend, snap, known)
		if err != nil {
			return nil, err
		}
		if current {
			s.indexes.measure(b)
			return b.scopeIndex, nil
		}
		s.indexes.drop(b)
	}
	return nil, nil
}

// startBuild returns the scope's build, and starts one if there is none. It outlasts the search that starts it.
func (s *Service) startBuild(ctx context.Context, scope string) *build {
	x := &s.indexes
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.byScope[scope]; e != nil {
		x.recent.MoveToFront(e)
		return e.Value.(*build)
	}
	if x.byScope == nil {
		x.byScope = map[string]*list.Element{}
	}
	b := &build{scopeIndex: newScopeIndex(scope), started: time.Now(), done: make(chan struct{})}
	x.byScope[scope] = x.recent.PushFront(b)
	go func() {
		defer close(b.done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), buildTimeout)
		defer cancel()
		var snap *state.Snapshot
		if snap, b.err = s.State.Snapshot(ctx); b.err == nil {
			b.err = b.load(ctx, s.Backend, snap)
		}
		if b.err != nil {
			x.drop(b)
		}
	}()
	return b
}

// wait leaves the caller half of its time for the search itself.
func (b *build) wait(ctx context.Context) (ready bool, err error) {
	select {
	case <-b.done:
		return b.err == nil, b.err
	default:
	}
	patience := buildPatience - time.Since(b.started)
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	select {
	case <-b.done:
		return b.err == nil, b.err
	case <-time.After(patience):
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// measure counts an index at its present size, and drops others if that passes the budget.
func (x *indexes) measure(b *build) {
	size := b.bytes()
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.holds(b) {
		return
	}
	x.size, b.size = x.size+size-b.size, size
	for x.size > indexBudget && x.recent.Len() > 1 {
		x.remove(x.recent.Back().Value.(*build))
	}
}

func (x *indexes) drop(b *build) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.holds(b) {
		x.remove(b)
	}
}

func (x *indexes) holds(b *build) bool {
	e := x.byScope[b.scope]
	return e != nil && e.Value == b
}

func (x *indexes) remove(b *build) {
	x.recent.Remove(x.byScope[b.scope])
	delete(x.byScope, b.scope)
	x.size -= b.size
}
