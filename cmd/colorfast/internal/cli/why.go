package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/gate"
)

func (a *app) why() *cobra.Command {
	return &cobra.Command{
		Use:   "why ID",
		Short: "Show where a memory or a verdict came from, as a tree",
		Long: `Why takes a memory's ID or any record's, and shows what it was made from, back to the
sources. With --json it prints the record and then its ancestors, nearest first;
"label.parents" and "support" join them.`,
		Example: "  colorfast why r42",
		Args:    cobra.ExactArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			entries, err := m.Why(ctx, args[0])
			if err != nil || len(entries) == 0 {
				return err
			}
			if !a.json {
				a.showTree(entries)
				return nil
			}
			for _, e := range entries {
				a.out.JSON(e)
			}
			return nil
		}),
	}
}

// showTree prints each record once, under the nearest record that it led to.
func (a *app) showTree(entries []api.Entry) {
	byID := map[string]api.Entry{}
	under := map[string]string{}
	for _, e := range entries {
		byID[e.ID] = e
		for _, id := range describe.Ancestors(e) {
			if under[id] == "" {
				under[id] = e.ID
			}
		}
	}
	var show func(e api.Entry, branch, indent, role string)
	show = func(e api.Entry, branch, indent, role string) {
		var children, elsewhere []string
		for _, id := range describe.Ancestors(e) {
			if _, known := byID[id]; known && under[id] == e.ID {
				children = append(children, id)
			} else {
				elsewhere = append(elsewhere, id)
			}
		}
		a.out.Line(branch+"%s %s%s  %s  %s  %s", e.ID, e.Kind, role, describe.Standing(e), describe.From(e), describe.Time(e.Label.Time))
		notes := []string{describe.Clip(describe.Content(e), 2*excerpt)}
		if e.Tool != "" && e.Input != "" {
			notes = append(notes, e.Reason)
		}
		if len(elsewhere) > 0 {
			notes = append(notes, "also from "+describe.Clip(strings.Join(elsewhere, " "), excerpt))
		}
		stem := "│ "
		if len(children) == 0 {
			stem = "  "
		}
		for _, note := range notes {
			if note != "" {
				a.out.Line(indent+stem+"%s", note)
			}
		}
		for i, id := range children {
			branch, stem, role := "├─ ", "│  ", ""
			if i == len(children)-1 {
				branch, stem = "└─ ", "   "
			}
			if describe.Vouched(e, id) {
				role = " (vouched)"
			}
			show(byID[id], indent+branch, indent+stem, role)
		}
	}
	show(entries[0], "", "", "")
	if len(entries) >= api.MaxLineage {
		a.out.Line("Only the nearest %d records are shown. Run why on one of them to go further.", len(entries))
	}
}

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
		"memory", "source", "fact", "verdict", "hold", "approve", "decline", "use", "finish", "retire", "history", "revoke", "lift", "erase")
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
