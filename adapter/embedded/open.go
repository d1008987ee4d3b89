package embedded

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/ledger"
)

// Open returns a monitor that keeps its ledger and its memories in a directory,
// which it makes if it is absent. The embedder may be nil if callers bring their
// own vectors, or need none.
func Open(ctx context.Context, dir string, embedder api.Embedder, policy gate.Policy, options ...adapter.Option) (api.Monitor, error) {
	if dir == "" {
		return nil, fmt.Errorf(`%w: name a directory for the store, such as "./data"`, api.ErrInvalid)
	}
	backend, err := NewBackend(ctx, filepath.Join(dir, ContentFile))
	if err != nil {
		return nil, err
	}
	config := adapter.Config{Backend: backend, Embedder: embedder, Policy: policy}
	config.Ledger = ledger.Config{URL: filepath.Join(dir, LedgerFile)}
	for _, apply := range options {
		apply(&config)
	}
	monitor, err := adapter.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return monitor, nil
}
