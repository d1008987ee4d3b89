package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/ledger"
)

func (a *app) verify() *cobra.Command {
	var checkpointFile, export, publicKey string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the ledger and the memories for damage",
		Long: `Verify names the first bad record, lookup rows that disagree with the log, and points that
were rewritten or are missing. Truncation and rollback show only against an earlier
checkpoint. It exits 3 if it finds damage.

With --export and --public-key it checks an export instead, with no ledger and no secret.`,
		Example: "  colorfast verify --checkpoint monday.checkpoint\n  colorfast verify --export log.jsonl --public-key colorfast/6f1c...",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			earlier, err := readCheckpoint(ctx, checkpointFile)
			if err != nil {
				return err
			}
			if export != "" {
				return a.verifyExport(ctx, export, publicKey, earlier)
			}
			return a.open(ctx, config.Needs{}, func(m *adapter.Monitor) error {
				report, err := withProgress(ctx, "verifying", m.Verify, earlier)
				if err != nil {
					return err
				}
				return a.showReport(report, count(report.Records, "record")+" and "+count(report.Points, "point"))
			})
		}),
	}
	cmd.Flags().StringVar(&checkpointFile, "checkpoint", "", "check that the log extends the checkpoint in `FILE`")
	cmd.Flags().StringVar(&export, "export", "", "check the export in `FILE`, and no store")
	cmd.Flags().StringVar(&publicKey, "public-key", "", "the `KEY` that 'colorfast checkpoint --public-key' prints")
	cmd.MarkFlagsRequiredTogether("export", "public-key")
	return cmd
}

func (a *app) verifyExport(ctx context.Context, file, publicKey, earlier string) error {
	var report api.Report
	err := readInput(ctx, file, screen.NewProgress("verifying"), func(r io.Reader) error {
		signed, err := ledger.CheckExport(r, publicKey, earlier)
		report.Records = signed.Size
		return err
	})
	if errors.Is(err, ledger.ErrTampered) {
		report.Problems = []string{err.Error()}
	} else if err != nil {
		return err
	}
	return a.showReport(report, count(report.Records, "exported record"))
}

func (a *app) showReport(r api.Report, checked string) error {
	a.result(struct {
		OK bool `json:"ok"`
		api.Report
	}{r.OK(), r}, func() {
		if r.OK() {
			a.out.Line("No damage in %s.", checked)
			return
		}
		a.out.Line("Damage found.")
		a.fields("ledger", r.Problems)
		a.fields("rewritten", r.Rewritten)
		a.fields("missing", r.Missing)
	})
	if !r.OK() {
		return errFound
	}
	return nil
}

// readCheckpoint reads what the checkpoint command printed, with or without --json.
func readCheckpoint(ctx context.Context, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	note, err := readText(ctx, file, 64<<10)
	if err != nil {
		return "", err
	}
	var printed api.Checkpoint
	if json.Unmarshal([]byte(note), &printed) == nil {
		note = printed.Note
	}
	if strings.TrimSpace(note) == "" {
		return "", errors.New(file + " holds no checkpoint; 'colorfast checkpoint' prints one")
	}
	return note, nil
}

func (a *app) checkpoint() *cobra.Command {
	var keyOnly bool
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print a signed statement of the log's present state",
		Long: `Keep a checkpoint where the ledger's host cannot write. 'colorfast verify --checkpoint'
then shows whether the log was cut short or rolled back.`,
		Example: "  colorfast checkpoint > monday.checkpoint",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, _ *config.Config, l *ledger.Ledger, _ []string) error {
			signed, err := l.Checkpoint(ctx)
			if err != nil {
				return err
			}
			a.result(api.Checkpoint(signed), func() {
				if keyOnly {
					a.out.Exact(signed.PublicKey + "\n")
				} else {
					a.out.Exact(signed.Note)
				}
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&keyOnly, "public-key", false, "print only the public key, for an auditor")
	return cmd
}
