package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/ledger"
)

func (a *app) ledger() *cobra.Command {
	return parent("ledger", "Back the ledger up, move it, or change its key", a.backup(), a.copyLedger(), a.rotate())
}

func (a *app) backup() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy the store to a new folder, while agents run",
		Long: `Backup verifies the ledger and copies it to DIR as a SQLite file, with the embedded store's
content. The key is not copied: keep it apart. To restore, put the key in DIR as
ledger.db.key and use DIR as the data folder. Qdrant's content needs a Qdrant snapshot.`,
		Example: "  colorfast ledger backup backups/monday",
		Args:    cobra.ExactArgs(1),
		RunE: a.withLedger(func(ctx context.Context, c *config.Config, l *ledger.Ledger, args []string) error {
			bar := screen.NewProgress("copying")
			defer bar.Stop()
			report, err := c.Backup(ctx, l, args[0], bar.Set)
			if err != nil {
				return err
			}
			a.result(struct {
				Backup  string `json:"backup"`
				Content bool   `json:"content"`
				OK      bool   `json:"ok"`
			}{args[0], c.Qdrant == nil, report.OK()}, func() {
				a.out.Line("Backed up to %s. It opens only with the ledger's key, which is not in it.", args[0])
				if c.Qdrant != nil {
					a.out.Line("The memories are in Qdrant: take a snapshot of the collection now.")
				}
				if !report.OK() {
					a.out.Line("The store has rewritten or missing points, and so has the backup: see 'colorfast verify'.")
				}
			})
			if !report.OK() {
				return errFound
			}
			return nil
		}),
	}
}

func (a *app) copyLedger() *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "copy DESTINATION",
		Short: "Copy the ledger to another file or to PostgreSQL",
		Long: `Copy verifies the ledger and writes it to a new file or an empty PostgreSQL database.
Earlier checkpoints verify against the copy. Stop the agents first, and afterwards set
ledger.url and ledger.key_file.`,
		Example: "  colorfast ledger copy postgres://colorfast@db.example.com/colorfast",
		Args:    cobra.ExactArgs(1),
		RunE: a.withLedger(func(ctx context.Context, _ *config.Config, l *ledger.Ledger, args []string) error {
			if _, err := os.Stat(keyFile); keyFile != "" && err != nil {
				return fmt.Errorf("%w; 'colorfast ledger rotate' makes a new key", err)
			}
			return a.move(ctx, l, ledger.Config{URL: args[0], KeyFile: keyFile})
		}),
	}
	cmd.Flags().StringVar(&keyFile, "key-file", "", "give the copy the key in `FILE` (default the same key)")
	return cmd
}

func (a *app) rotate() *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "rotate DESTINATION --key-file FILE",
		Short: "Copy the ledger under a new key",
		Long: `Rotate is copy with a new random key, which it writes to FILE. Earlier checkpoints still
verify. Stop the agents first, switch them to the copy, and then delete the old ledger:
forget does not reach it.`,
		Example: "  colorfast ledger rotate data/ledger-2.db --key-file keys/ledger-2.key",
		Args:    cobra.ExactArgs(1),
		RunE: a.withLedger(func(ctx context.Context, _ *config.Config, l *ledger.Ledger, args []string) error {
			if _, err := os.Stat(keyFile); err == nil {
				return fmt.Errorf("%s exists: name a new file, or use 'colorfast ledger copy' for a key of your own", keyFile)
			}
			return a.move(ctx, l, ledger.Config{URL: args[0], KeyFile: keyFile})
		}),
	}
	cmd.Flags().StringVar(&keyFile, "key-file", "", "the new key's `FILE`")
	require(cmd, "key-file")
	return cmd
}

// move copies the ledger for agents to switch to, so a record that the copy lacks is an error.
// It does not print the destination, which may hold a password.
func (a *app) move(ctx context.Context, l *ledger.Ledger, to ledger.Config) error {
	bar := screen.NewProgress("copying")
	defer bar.Stop()
	before, err := l.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if err := ledger.Copy(ctx, l, to, bar.Set); err != nil {
		return err
	}
	after, err := l.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if after.Size != before.Size {
		return errors.New("the ledger grew during the copy, which is therefore out of date: delete the copy, stop the agents and try again")
	}
	a.result(map[string]int64{"records": after.Size}, func() {
		a.out.Line("Copied %s. To switch to the copy, set ledger.url and ledger.key_file on every host.", count(after.Size, "record"))
	})
	return nil
}
