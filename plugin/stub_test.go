//go:build unix

package plugin_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// stubConfig runs this test binary as the plugin. The configuration file's name picks its part.
func stubConfig(t testing.TB, part string) plugin.Config {
	self, err := os.Executable()
	check(t, err)
	return plugin.Config{Path: self, ConfigFile: part}
}

func serveStub(part string) error {
	switch part {
	case "newer":
		wire.Handshake.ProtocolVersion++
	case "chatty":
		fmt.Println("Welcome!")
	}
	return plugin.Serve(func(ctx context.Context, dimensions int, log zerolog.Logger) (api.Monitor, error) {
		switch part {
		case "mirror":
			return mirror{}, nil
		case "instant":
			return instant{}, nil
		case "locked":
			return nil, fmt.Errorf("%w: for %d dimensions", api.ErrKey, dimensions)
		case "panics":
			panic("out of ink")
		case "slow":
			log.Info().Int("pid", os.Getpid()).Msg("opening")
			<-ctx.Done()
			return nil, ctx.Err()
		}
		fmt.Println("after the handshake, this does no harm")
		return stub{log: log, closeFails: part == "close-fails"}, nil
	})
}

// A stub does what each test tells it to, through whichever method has the right shape.
type stub struct {
	api.Monitor
	log        zerolog.Logger
	closeFails bool
}

func (s stub) Close() error {
	if s.closeFails {
		return api.ErrTampered
	}
	return nil
}

// Authorize allows the call, and fails with the sentinels that Cites names.
func (stub) Authorize(_ context.Context, c api.Call) (api.Verdict, error) {
	var errs []error
	for _, name := range c.Cites {
		errs = append(errs, fmt.Errorf("%s: %w", c.Input, wire.Sentinels[name]))
	}
	return api.Verdict{Outcome: gate.Allow}, errors.Join(errs...)
}

func (s stub) Observe(ctx context.Context, r api.Result) (string, error) {
	switch r.Text {
	case "environment":
		return strings.Join(os.Environ(), "\n"), nil
	case "deadline":
		deadline, _ := ctx.Deadline()
		return strconv.Itoa(int(time.Until(deadline).Round(time.Hour).Hours())), nil
	case "wait":
		s.log.Info().Msg("waiting")
		<-ctx.Done()
		s.log.Info().Msg("stopped waiting")
		return "", ctx.Err()
	case "crash":
		s.log.Info().Msg("crashing")
		panic("out of ink")
	case "log":
		fmt.Fprintln(os.Stderr, `{"@timestamp":1}`) // go-plugin's own reader panics on this
		for level := zerolog.TraceLevel; level <= zerolog.PanicLevel; level++ {
			s.log.WithLevel(level).Int("count", int(level)).Str("text", "two\nlines"+strings.Repeat(".", 100_000)).Msg("hello")
		}
	}
	return r.Text, nil
}

// Remember returns each item's text and the size of its vector.
func (stub) Remember(_ context.Context, w api.Write) (ids []string, _ error) {
	for _, item := range w.Items {
		ids = append(ids, fmt.Sprint(item.Text, len(item.Vector)))
	}
	return ids, nil
}

func (stub) Backfill(context.Context, []api.Embedding) ([]api.Memory, error) { return nil, nil }
