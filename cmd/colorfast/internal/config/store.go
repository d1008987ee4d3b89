package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/ledger"
)

// ErrNoStore says that the ledger does not exist, and was not to be made.
var ErrNoStore = errors.New("there is no store there: name one with --data DIR or --config FILE")

// Needs says what a command wants of the store. The zero value reads or repairs one that exists.
type Needs struct {
	Create     bool // make the store if it is absent
	Embedder   bool
	Policy     bool // calls will be judged
	Dimensions int  // of the vectors that callers bring
	Reranker   api.Reranker
}

// Open opens the monitor. It logs to log, at the configured level if there is one.
func (c *Config) Open(ctx context.Context, needs Needs, log zerolog.Logger) (*adapter.Monitor, error) {
	if level, ok := levels[c.Log]; ok {
		log = log.Level(level)
	}
	create := needs.Create && c.named
	m := adapter.Config{
		Ledger: c.ledger(create), Dimensions: needs.Dimensions, Reranker: needs.Reranker, Logger: log,
		FactTTL: time.Duration(c.Lifetimes.Fact), ApprovalTTL: time.Duration(c.Lifetimes.Approval), RunTTL: time.Duration(c.Lifetimes.Run),
	}
	if needs.Policy && needs.Create { // the plugin; no other command erases unasked
		m.Retention = time.Duration(c.Lifetimes.Retention)
	}
	var err error
	if needs.Policy && c.Policy == "" {
		log.Warn().Msg("the configuration file sets no policy, so every call will be held")
	} else if needs.Policy {
		if m.Policy, err = gate.LoadPolicy(c.Policy); err != nil {
			return nil, invalid{err}
		}
	}
	if needs.Embedder {
		if m.Embedder, err = c.Embedder.open(); err != nil {
			return nil, err
		}
	}
	if m.Backend, err = c.backend(ctx, create); err != nil {
		return nil, err
	}
	s, err := adapter.Open(ctx, m)
	if err != nil {
		return nil, explain(err)
	}
	if needs.Embedder {
		if err := checkSameModel(ctx, m.Embedder, m.Backend); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Scratch returns the same configuration with a new ledger in dir.
func (c Config) Scratch(dir string) *Config {
	c.Ledger = ledgerKeys{URL: filepath.Join(dir, embedded.LedgerFile)}
	return &c
}

// OpenLedger opens the ledger alone, which must exist.
func (c *Config) OpenLedger(ctx context.Context) (*ledger.Ledger, error) {
	l, err := ledger.Open(ctx, c.ledger(false))
	return l, explain(err)
}

func (c *Config) ledger(create bool) ledger.Config {
	return ledger.Config{
		URL: cmp.Or(c.Ledger.URL, filepath.Join(c.Data, embedded.LedgerFile)),
		Key: os.Getenv("COLORFAST_KEY"), KeyFile: c.Ledger.KeyFile, MustExist: !create,
	}
}

func (c *Config) content() string { return filepath.Join(c.Data, embedded.ContentFile) }

// backend never puts an empty content file beside a ledger that is in use: its
// memories are then elsewhere, and forget would report them erased.
func (c *Config) backend(ctx context.Context, create bool) (adapter.Backend, error) {
	if c.Qdrant != nil {
		return c.Qdrant.open(ctx)
	}
	if _, err := os.Stat(c.content()); errors.Is(err, fs.ErrNotExist) {
		if err := c.checkUnused(ctx); err != nil && (!create || !errors.Is(err, ErrNoStore)) {
			return nil, err
		}
	}
	return embedded.NewBackend(ctx, c.content())
}

// checkUnused returns nil if the ledger exists and has no records.
func (c *Config) checkUnused(ctx context.Context) error {
	l, err := c.OpenLedger(ctx)
	if err != nil {
		return err
	}
	defer l.Close()
	head, err := l.Checkpoint(ctx)
	if err != nil || head.Size == 0 {
		return err
	}
	if _, err := os.Stat(c.content()); err == nil {
		return nil // another process has just made the store
	}
	return fmt.Errorf("the ledger is in use, but there is no %s: set data or qdrant to where its memories are, or restore that file", c.content())
}

func explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\n%w", err, ErrNoStore)
	}
	return err
}
