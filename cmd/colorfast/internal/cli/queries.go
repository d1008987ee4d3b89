package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

func (a *app) review() *cobra.Command {
	var d api.Decision
	cmd := &cobra.Command{
		Use:   "review ID",
		Short: "Set a held call against its user's records",
		Long: `Review shows a held call with what the user asked, the first time that each value shows in
the user's records, and any value on record that it could be mistaken for. With --remember,
it also shows what 'approve --remember' would add and replace. It changes nothing.`,
		Example: "  colorfast review r42\n  colorfast review r42 --remember Acme",
		Args:    cobra.ExactArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			d.ID, d.Approve, d.By = args[0], true, "review"
			r, err := withProgress(ctx, "indexing", m.Review, d)
			if err != nil {
				return err
			}
			a.result(r, func() {
				a.showApproval(r.Approval)
				a.field("request", r.Request.Text)
				a.field("held with it", strings.Join(r.Together, " "))
				for _, l := range r.LookAlikes {
					a.field("warning", l.Value+" looks like "+describe.Fact(l.Fact)+", and is not the same")
				}
				adds := "remembered"
				if r.Approval.State == api.Pending {
					adds = "would add"
				}
				for _, f := range r.Adds {
					a.field(adds, describe.Fact(f))
				}
				for _, f := range r.Replaces {
					a.field("would replace", describe.Fact(f))
				}
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&d.Remember, "remember", "", "preview remembering the call's values for `SUBJECT`")
	return cmd
}

func (a *app) find() *cobra.Command {
	var s api.Selection
	var limit uint
	cmd := &cobra.Command{
		Use:   "find [WORD...]",
		Short: "Search memories, notes, facts and calls, newest first",
		Long: `Find lists the records that meet every condition. Each WORD must stand in a memory's text, or
in a fact's subject or value, in any letter case. It reads the whole ledger first.`,
		Example: "  colorfast find SINK-77\n  colorfast find --reached-by read_mail --verdict allow --actions",
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			s.Words, s.Limit = strings.Join(args, " "), int(limit)
			entries, err := withProgress(ctx, "indexing", m.Find, s)
			if err != nil {
				return err
			}
			for i, e := range entries {
				a.showEntry(i == 0, e)
			}
			a.none(len(entries), "records")
			return nil
		}),
	}
	selectionFlags(cmd, &s)
	cmd.Flags().BoolVar(&s.Reverse, "oldest", false, "oldest first")
	cmd.Flags().StringVar(&s.After, "after", "", "go on after the record `ID`")
	cmd.Flags().UintVar(&limit, "limit", 0, "stop after `N` records")
	return cmd
}

func (a *app) count() *cobra.Command {
	var s api.Selection
	var by []api.Grouping
	cmd := &cobra.Command{
		Use:     "count [WORD...]",
		Short:   "Count what find would list, by day, tool, cause or user",
		Example: "  colorfast count --kind hold --group tool,cause --since 30d\n  colorfast count --kind memory --group source,trust",
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			s.Words = strings.Join(args, " ")
			tallies, err := withProgress(ctx, "indexing", func(ctx context.Context, s api.Selection) ([]api.Tally, error) { return m.Count(ctx, s, by) }, s)
			if err != nil {
				return err
			}
			for i, t := range tallies {
				header, cells := []string{"COUNT"}, []string{strconv.Itoa(t.Count)}
				values := map[api.Grouping]string{
					api.ByKind: t.Kind, api.ByScope: t.Scope, api.BySource: t.Source, api.ByTrust: t.Trust,
					api.ByTool: t.Tool, api.ByCause: t.Cause, api.ByOutcome: string(t.Outcome), api.ByDay: t.Day,
				}
				for _, g := range by {
					header, cells = append(header, strings.ToUpper(string(g))), append(cells, values[g])
				}
				a.item(i == 0, t, header, cells...)
			}
			a.none(len(tallies), "records")
			return nil
		}),
	}
	selectionFlags(cmd, &s)
	choicesFlag(cmd, &by, "group", "count in groups of these", api.ByKind, api.ByScope, api.BySource, api.ByTrust, api.ByTool, api.ByCause, api.ByOutcome, api.ByDay)
	return cmd
}

func selectionFlags(cmd *cobra.Command, s *api.Selection) {
	f := cmd.Flags()
	scopeFlag(cmd, &s.Scope)
	choicesFlag(cmd, &s.Kinds, "kind", "only these kinds", "memory", "note", "fact", "source", "verdict", "hold", "approve", "decline", "revoke")
	f.StringVar(&s.Source, "source", "", "only what came from or through the source `NAME`")
	f.StringVar(&s.Reached.Source, "reached-by", "", "only what revoking the source `NAME` would reach")
	f.Func("trust", "only these levels (a `LIST`, such as external,unknown)", func(list string) error {
		for word := range strings.SplitSeq(list, ",") {
			var t provenance.Trust
			if err := t.UnmarshalText([]byte(strings.TrimSpace(word))); err != nil {
				return err
			}
			s.Trust = append(s.Trust, t)
		}
		return nil
	})
	f.BoolVar(&s.Current, "current", false, "nothing that is replaced, expired or revoked")
	f.StringVar(&s.Tool, "tool", "", "only calls to the tool `NAME`")
	f.StringVar(&s.Cause, "cause", "", "only calls held for this `CAUSE`, such as unvouched")
	f.Func("verdict", "only verdicts with this `OUTCOME`: allow, ask or deny", func(word string) error {
		switch s.Outcome = gate.Outcome(word); s.Outcome {
		case gate.Allow, gate.Ask, gate.Deny:
			return nil
		}
		return fmt.Errorf("use %s, %s or %s", gate.Allow, gate.Ask, gate.Deny)
	})
	f.BoolVar(&s.Actions, "actions", false, "no calls that only read")
	periodFlags(cmd, &s.Since, &s.Until)
}
