package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/ledger"
	"github.com/colorfast/colorfast/plugin"
)

func (a *app) config() (*config.Config, error) { return config.Load(a.configFile, a.data) }

// open runs work on the configured store.
func (a *app) open(ctx context.Context, needs config.Needs, work func(*adapter.Monitor) error) error {
	c, err := a.config()
	if err != nil {
		return err
	}
	return use(ctx, c, needs, work)
}

func use(ctx context.Context, c *config.Config, needs config.Needs, work func(*adapter.Monitor) error) error {
	m, err := c.Open(ctx, needs, zerolog.New(logWriter{}).Level(zerolog.Disabled).With().Timestamp().Logger())
	if err != nil {
		return err
	}
	return errors.Join(work(m), m.Close())
}

// withMonitor is run for a command that reads or repairs a store, and so never makes one.
func (a *app) withMonitor(work func(ctx context.Context, m api.Monitor, args []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		return a.open(ctx, config.Needs{}, func(m *adapter.Monitor) error { return work(ctx, m, args) })
	})
}

// withLedger is run for a command that needs only the ledger.
func (a *app) withLedger(work func(ctx context.Context, c *config.Config, l *ledger.Ledger, args []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		c, err := a.config()
		if err != nil {
			return err
		}
		l, err := c.OpenLedger(ctx)
		if err != nil {
			return err
		}
		return errors.Join(work(ctx, c, l, args), l.Close())
	})
}

// withProgress calls one of the monitor's long operations under a progress bar.
func withProgress[In, Out any](ctx context.Context, what string, operation func(context.Context, In) (Out, error), in In) (Out, error) {
	bar := screen.NewProgress(what)
	defer bar.Stop()
	return operation(adapter.WithProgress(ctx, bar.Set), in)
}

// A logWriter puts the monitor's log on standard error. Its lines can name a tool that a model made up.
type logWriter struct{}

func (logWriter) Write(line []byte) (int, error) {
	s := screen.New(os.Stderr)
	s.JSON(json.RawMessage(line))
	return len(line), s.Flush()
}

func (a *app) plugin() *cobra.Command {
	return &cobra.Command{
		Use:    "plugin",
		Short:  "Serve the monitor to the host that started this process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { // Serve handles signals itself
			a.started = true
			return plugin.Serve(func(ctx context.Context, dimensions int, log zerolog.Logger) (api.Monitor, error) {
				c, err := a.config()
				if err != nil {
					return nil, err
				}
				m, err := c.Open(ctx, config.Needs{Create: true, Policy: true, Dimensions: dimensions, Reranker: plugin.HostReranker(ctx)}, log)
				if err != nil {
					return nil, err
				}
				return m, nil
			})
		},
	}
}

func configurationHelp() *cobra.Command {
	return &cobra.Command{
		Use:   "configuration",
		Short: "The configuration file's keys",
		Long: `The file is --config, or else $COLORFAST_CONFIG, or else ./colorfast.yaml if there is one.
Every key is optional, and paths are relative to the file.

` + config.Example,
	}
}
