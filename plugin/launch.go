// Package plugin runs the monitor in a process of its own, which alone holds the
// ledger's key and the database credentials. The host keeps its embedder, models
// and tools, and links no database driver.
//
// A host calls Launch. The colorfast command is the plugin, and calls Serve.
package plugin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/metric"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/internal/metrics"
	"github.com/colorfast/colorfast/plugin/internal/child"
)

// Config is what Launch needs.
type Config struct {
	// Path is the colorfast command. If empty, it is looked for in $PATH.
	Path string
	// ConfigFile is the command's configuration file, which names the store, the ledger and the policy.
	ConfigFile string
	// Embedder runs in the host. It may be nil if callers bring their own vectors, or need none.
	Embedder api.Embedder
	// Dimensions is the size of those vectors. With an Embedder it is measured, unless that is down.
	Dimensions int
	// Reranker, if set, runs in the host too, and orders the best results of recall.
	Reranker api.Reranker
	// Env names the host's environment variables that the plugin gets. It gets no others.
	Env []string
	// Checksum is the binary's SHA-256 in hex. If set, it is checked before every start.
	Checksum string
	// Logger gets the plugin's log, and word of its exits and restarts. Silent if zero.
	Logger zerolog.Logger
	// Meter gets the plugin's metrics. If nil, OpenTelemetry's global one does.
	Meter metric.MeterProvider
}

// Launch starts the plugin and returns its monitor. ctx bounds only the start.
//
// If the plugin dies, calls fail with api.ErrUnavailable until it has been
// restarted, and runs begun before then fail with api.ErrNoRun. No call takes
// effect twice. The plugin exits when the monitor is closed or the host dies.
func Launch(ctx context.Context, c Config) (api.Monitor, error) {
	spec, err := c.spec()
	if err != nil {
		return nil, err
	}
	m := new(client)
	if m.embedder, err = embedding.Open(ctx, c.Embedder, c.Dimensions, c.Logger); err != nil {
		return nil, err
	}
	spec.Dimensions = m.embedder.Dimensions
	if m.plugin, err = child.Supervise(ctx, spec); err != nil {
		return nil, err
	}
	if m.metrics, err = metrics.New(c.Meter, m.Health); err != nil {
		return nil, errors.Join(err, m.plugin.Close())
	}
	stopBackfill := m.embedder.Start(ctx, m.Backfill)
	m.stop = sync.OnceValue(func() error { return errors.Join(stopBackfill(), m.metrics.Close()) })
	return m, nil
}

// spec checks c and fixes its paths and environment, so that a restart finds the same ones.
func (c Config) spec() (child.Spec, error) {
	s := child.Spec{Dimensions: c.Dimensions, Reranker: c.Reranker, Log: c.Logger}
	if c.ConfigFile == "" {
		return s, fmt.Errorf("%w: set Config.ConfigFile to the file that names the store and the policy", api.ErrInvalid)
	}
	path, err := exec.LookPath(cmp.Or(c.Path, "colorfast"))
	if err != nil {
		return s, fmt.Errorf("plugin %w: %w: %s", api.ErrUnavailable, err, child.Install)
	}
	if s.Path, err = filepath.Abs(path); err != nil {
		return s, err
	}
	if s.ConfigFile, err = filepath.Abs(c.ConfigFile); err != nil {
		return s, err
	}
	if c.Checksum != "" {
		if s.Checksum, err = hex.DecodeString(strings.TrimSpace(c.Checksum)); err != nil || len(s.Checksum) != sha256.Size {
			return s, fmt.Errorf("%w: Config.Checksum must be the 64 hex digits that sha256sum prints", api.ErrInvalid)
		}
	}
	for _, name := range c.Env {
		if name, _, ok := strings.Cut(name, "="); ok {
			return s, fmt.Errorf("%w: Config.Env takes names alone: list %q, and set it in the host's environment", api.ErrInvalid, name)
		}
		if value, ok := os.LookupEnv(name); ok {
			s.Env = append(s.Env, name+"="+value)
		}
	}
	return s, nil
}
