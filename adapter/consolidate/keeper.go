package consolidate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
)

const (
	// keepers is how many scopes have their notes taken at once.
	keepers = 4
	// passTimeout keeps a model that hangs from holding a scope up for ever.
	passTimeout = 5 * time.Minute
	// maxOpenRuns bounds what is kept of runs that never end.
	maxOpenRuns = 100_000
)

// KeepNotes returns a monitor that runs [Notes] in the background whenever it stores a user's
// message, so no request waits for the model. It calls failed, if that is not nil, when a pass
// fails; the scope's next message starts another. Its Close stops the work and closes mem.
func KeepNotes(mem api.Monitor, model llms.Model, failed func(scope string, err error)) api.Monitor {
	k := &keeper{Monitor: mem, model: model, failed: failed, scopes: map[string]string{}, again: map[string]bool{}}
	k.ctx, k.stop = context.WithCancel(context.Background())
	return k
}

type keeper struct {
	api.Monitor
	model  llms.Model
	failed func(scope string, err error)
	ctx    context.Context
	stop   context.CancelFunc
	wg     sync.WaitGroup

	mu      sync.Mutex
	scopes  map[string]string // by open run
	again   map[string]bool   // by scope that is queued or being read: it has messages that its pass may miss
	queue   []string
	workers int
}

func (k *keeper) Begin(ctx context.Context, r api.Request) (api.Run, error) {
	run, err := k.Monitor.Begin(ctx, r)
	k.mu.Lock()
	defer k.mu.Unlock()
	scope := cmp.Or(r.Scope, k.scopes[r.Parent], k.scopes[r.Follows])
	k.ended(r.Follows)
	if len(k.scopes) == maxOpenRuns {
		clear(k.scopes)
	}
	if err == nil {
		k.scopes[run.ID] = scope
	}
	return run, err
}

func (k *keeper) End(ctx context.Context, e api.Ending) error {
	err := k.Monitor.End(ctx, e)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ended(e.Run)
	return err
}

func (k *keeper) Remember(ctx context.Context, w api.Write) ([]string, error) {
	ids, err := k.Monitor.Remember(ctx, w)
	if err == nil && w.Run == "" && slices.ContainsFunc(w.Items, func(item api.Item) bool { return item.Role == api.RoleUser }) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.schedule(w.Scope)
	}
	return ids, err
}

func (k *keeper) Close() error {
	k.mu.Lock()
	k.stop()
	k.mu.Unlock()
	k.wg.Wait()
	return k.Monitor.Close()
}

func (k *keeper) ended(run string) {
	k.schedule(k.scopes[run])
	delete(k.scopes, run)
}

func (k *keeper) schedule(scope string) {
	if scope == "" || k.ctx.Err() != nil {
		return
	}
	if _, queued := k.again[scope]; !queued {
		k.queue = append(k.queue, scope)
		if k.workers < keepers {
			k.workers++
			k.wg.Go(k.work)
		}
	}
	k.again[scope] = true
}

func (k *keeper) work() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for len(k.queue) > 0 && k.ctx.Err() == nil {
		scope := k.queue[0]
		k.queue, k.again[scope] = k.queue[1:], false
		k.mu.Unlock()
		k.pass(scope)
		k.mu.Lock()
		if k.again[scope] {
			k.queue = append(k.queue, scope)
		} else {
			delete(k.again, scope)
		}
	}
	k.workers--
}

func (k *keeper) pass(scope string) {
	ctx, cancel := context.WithTimeout(k.ctx, passTimeout)
	defer cancel()
	if _, err := Notes(ctx, k.Monitor, k.model, scope); err != nil && k.failed != nil && k.ctx.Err() == nil {
		k.failed(scope, err)
	}
}
