// Package cli defines the commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitFound       = 3
	exitInterrupted = 130
)

const exitCodes = `
Exit codes:
  0 done, 1 failed, 2 wrong usage, 3 a check found problems, 130 interrupted
`

// errFound ends a check that has printed the problems it found.
var errFound = errors.New("problems found")

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An app is what the commands share.
type app struct {
	out              *screen.Screen
	json             bool
	configFile, data string
	started          bool // cobra accepted the command line
}

// Main runs the command line and returns the exit code.
func Main() int {
	a := &app{out: screen.New(os.Stdout)}
	cmd, err := a.root().ExecuteC()
	if flushed := a.out.Flush(); err == nil {
		err = flushed
	}
	_, usage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return exitFound
	case errors.Is(err, context.Canceled):
		a.complain(errors.New("interrupted"))
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return exitFailed // whoever read the output has seen enough
	case usage || !a.started:
		a.complain(fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath()))
		return exitUsage
	}
	a.complain(err)
	return exitFailed
}

func (a *app) complain(err error) {
	s := screen.New(os.Stderr)
	if a.json {
		s.JSON(map[string]string{"error": err.Error()})
	} else {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			if line = strings.TrimSpace(line); line != "" {
				s.Line("colorfast: %s", line)
			}
		}
	}
	_ = s.Flush() // there is nowhere left to report to
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:               "colorfast",
		Short:             "Operate an agent's memory: try policies, decide held calls, explain and repair",
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: refuseBlanks,
	}
	a.addVersion(root)
	root.SetUsageTemplate(root.UsageTemplate() + exitCodes)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON, one object a line")
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "the configuration `FILE` (default $COLORFAST_CONFIG, or ./colorfast.yaml)")
	root.PersistentFlags().StringVar(&a.data, "data", "", "the embedded store's `DIR` (default ./data)")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	cobra.EnableCommandSorting = false
	group("Policies:", a.replay(), a.policy())
	group("Held calls:", a.approvals(), a.review(), a.approve(), a.decline(), a.console())
	group("Memory:", a.memories(), a.notes(), a.facts(), a.remember(), a.endorse(), a.adopt())
	group("Incidents:", a.find(), a.count(), a.log(), a.why(), a.revoke(), a.lift(), a.forget())
	group("The ledger:", a.verify(), a.checkpoint(), a.export(), a.ledger())
	root.AddCommand(a.plugin(), configurationHelp())
	return root
}

// parent returns a command that only holds others. Left to cobra, a mistyped one would exit 0.
func parent(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	for _, sub := range commands {
		cmd.Example = strings.TrimPrefix(cmd.Example+"\n"+sub.Example, "\n")
	}
	return cmd
}

// run adapts a command's work to cobra. The first interrupt cancels ctx, so that
// the work can clean up, and the second ends the process.
func (a *app) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop)
		err := work(ctx, args)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	}
}
