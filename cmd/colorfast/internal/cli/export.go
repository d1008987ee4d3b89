package cli

import (
	"bufio"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/ledger"
)

func (a *app) export() *cobra.Command {
	var scope string
	log := a.withLedger(func(ctx context.Context, _ *config.Config, l *ledger.Ledger, _ []string) error {
		bar := screen.NewOutputProgress("exporting")
		defer bar.Stop()
		return l.Export(ctx, os.Stdout, bar.Set)
	})
	user := a.withMonitor(func(ctx context.Context, m api.Monitor, _ []string) error {
		out := bufio.NewWriter(os.Stdout)
		return errors.Join(api.Export(ctx, m, scope, out), out.Flush())
	})
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print the log for an auditor, or all that is held about one user",
		Long: `Export prints a checkpoint and every record's public part as JSON lines, which hold no
user's text. 'colorfast verify --export' checks them with the public key alone.

With --scope it prints that scope's notes, memories, facts, held calls and records instead,
with their text.`,
		Example: "  colorfast export > log.jsonl\n  colorfast export --scope ana > ana.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if scope != "" {
				return user(cmd, args)
			}
			return log(cmd, args)
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "", "all that is held about this `SCOPE`, such as a user")
	return cmd
}
