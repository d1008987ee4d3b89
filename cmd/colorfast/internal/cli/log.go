package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/gate"
)

func (a *app) log() *cobra.Command {
	var q api.LogQuery
	var outcome string
	var limit uint
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the ledger's records, oldest first",
		Example: "  colorfast log --verdict ask --since 7d\n  colorfast log --source mail:bob@example.com --newest --limit 20",
		Args:    cobra.NoArgs,
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, _ []string) error {
			switch q.Outcome = gate.Outcome(outcome); q.Outcome {
			case "", gate.Allow, gate.Ask, gate.Deny:
			default:
				return usagef("--verdict must be allow, ask or deny")
			}
			shown := 0
			for a.out.Err() == nil && (limit == 0 || uint(shown) < limit) {
				if q.Limit = pageSize; limit > 0 {
					q.Limit = int(min(pageSize, limit-uint(shown)))
				}
				page, err := m.Log(ctx, q)
				if err != nil {
					return err
				}
				for _, e := range page {
					a.showEntry(shown == 0, e)
					q.After = e.ID
					shown++
				}
				if len(page) < q.Limit {
					break
				}
			}
			a.none(shown, "records")
			return nil
		}),
	}
	scopeFlag(cmd, &q.Scope)
	choicesFlag(cmd, &q.Kinds, "kind", "only these kinds",
		"memory", "source", "fact", "verdict", "hold", "approve", "decline", "use", "finish", "retire", "history", "revoke", "lift", "erase", "renew", "roster", "marks")
	cmd.Flags().StringVar(&q.Source, "source", "", "only records from the source `NAME`")
	cmd.Flags().StringVar(&q.Tool, "tool", "", "only calls to the tool `NAME`")
	cmd.Flags().StringVar(&outcome, "verdict", "", "only verdicts with this `OUTCOME`: allow, ask or deny")
	periodFlags(cmd, &q.Since, &q.Until)
	cmd.Flags().BoolVar(&q.Newest, "newest", false, "newest first")
	cmd.Flags().UintVar(&limit, "limit", 0, "stop after `N` records")
	return cmd
}

func (a *app) showEntry(first bool, e api.Entry) {
	a.item(first, e, []string{"ID", "TIME", "KIND", "SCOPE", "STANDING", "FROM", "CONTENT"},
		e.ID, describe.Time(e.Label.Time), e.Kind, e.Label.Scope, describe.Standing(e), describe.From(e), describe.Clip(describe.Content(e), excerpt))
}
