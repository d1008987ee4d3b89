package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/internal/filter"
)

func (a *app) adopt() *cobra.Command {
	var job adapter.Adoption
	var newLedger bool
	cmd := &cobra.Command{
		Use:   "adopt --scope SCOPE --source NAME",
		Short: "Label the points that a collection already has",
		Long: `Adopt gives points that Colorfast did not write a label from the source that you name. It
believes no payload, and never relabels a point that has a record. So after an
interruption, run the same command again and it goes on where it stopped.

The points are external unless --trust says more. Say more only for text that no outsider,
and no agent, could have written.`,
		Example: `  colorfast adopt --scope handbook --source wiki:handbook --trust trusted-tool --dry-run
  colorfast adopt --scope ana --source mem0 --filter '{"must": [{"key": "user_id", "match": {"value": "ana"}}]}'`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.openToAdopt(ctx, newLedger, job.DryRun, func(m *adapter.Monitor) error {
				adopted, err := withProgress(ctx, "adopting", m.Adopt, job)
				if err != nil {
					return err
				}
				a.result(adopted, func() {
					did := "Labelled"
					if job.DryRun {
						did = "Would label"
					}
					a.out.Line("%s %s as %s from %s, and skipped %d with a record or no text.",
						did, count(adopted.Labelled, "point"), job.Channel.Trust, job.Channel.Source, adopted.Skipped)
				})
				return nil
			})
		}),
	}
	cmd.Flags().StringVar(&job.Scope, "scope", "", "the `SCOPE` whose memory they become")
	channelFlags(cmd, &job.Channel)
	cmd.Flags().Func("filter", "only points that match this Qdrant filter, in its REST `JSON`", func(s string) error {
		if !json.Valid([]byte(s)) {
			return errors.New("not JSON")
		}
		job.Filter = json.RawMessage(s)
		_, err := filter.Parse(job.Filter)
		return err
	})
	cmd.Flags().BoolVar(&newLedger, "new-ledger", false, "make the ledger if there is none yet")
	dryRunFlag(cmd, &job.DryRun)
	require(cmd, "scope", "source")
	return cmd
}

// openToAdopt makes a ledger only when told to. To a new one every point looks
// unlabelled, so a mistyped path would take over those of the real ledger.
func (a *app) openToAdopt(ctx context.Context, newLedger, dryRun bool, work func(*adapter.Monitor) error) error {
	c, err := a.config()
	if err != nil {
		return err
	}
	err = use(ctx, c, config.Needs{}, work)
	switch {
	case !errors.Is(err, config.ErrNoStore) || c.Qdrant == nil:
		return err
	case !newLedger:
		return fmt.Errorf("%w\nif this collection has never had a ledger, add --new-ledger", err)
	case dryRun:
		dir, err := os.MkdirTemp("", "colorfast-adopt-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		c = c.Scratch(dir)
	}
	return use(ctx, c, config.Needs{Create: true}, work)
}
