package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
)

var approvalStates = []api.ApprovalState{api.Pending, api.Approved, api.Declined, api.Expired, api.Lapsed, api.Started, api.Done, api.Failed}

func (a *app) approvals() *cobra.Command {
	var q api.ApprovalQuery
	var all bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "approvals [ID]",
		Short: "Show the held calls that need a person",
		Long: `Approvals shows each held call's exact arguments, which value lacks support, where and
when it first appeared, and what is on record instead. It lists the pending calls, and
the started ones, whose tool may or may not have run.`,
		Example: "  colorfast approvals\n  colorfast approvals --scope ana --state declined,expired",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			switch {
			case len(args) == 1:
				q.ID = args[0]
			case !all && len(q.States) == 0:
				q.States = []api.ApprovalState{api.Pending, api.Started}
			}
			q.Limit = int(limit)
			held, err := m.Approvals(ctx, q)
			if err != nil {
				return err
			}
			if q.ID != "" && len(held) == 0 { // it is in another scope or state, or was erased
				return fmt.Errorf("held call %s %w; 'colorfast approvals --all' lists them", q.ID, api.ErrNotFound)
			}
			for i, h := range held {
				if i > 0 && !a.json {
					a.out.Line("")
				}
				a.result(h, func() { a.showApproval(h) })
			}
			a.none(len(held), "held calls")
			return nil
		}),
	}
	scopeFlag(cmd, &q.Scope)
	choicesFlag(cmd, &q.States, "state", "only these states", approvalStates...)
	cmd.Flags().BoolVar(&all, "all", false, "every state")
	cmd.MarkFlagsMutuallyExclusive("all", "state")
	cmd.Flags().StringVar(&q.Tool, "tool", "", "only calls to the tool `NAME`")
	cmd.Flags().Func("order", "sort by this `KEY`: time, risk, scope or tool", func(key string) error {
		if q.Order = api.ApprovalOrder(key); !slices.Contains([]api.ApprovalOrder{api.OrderTime, api.OrderRisk, api.OrderScope, api.OrderTool}, q.Order) {
			return errors.New("use time, risk, scope or tool")
		}
		return nil
	})
	cmd.Flags().BoolVar(&q.Reverse, "reverse", false, "in the reverse order, such as newest first")
	cmd.Flags().StringVar(&q.After, "after", "", "go on after the call `ID`")
	cmd.Flags().UintVar(&limit, "limit", 0, "stop after `N` calls")
	return cmd
}

func (a *app) showApproval(h api.Approval) {
	a.out.Line("%s  %s  %s (%s) for %s", h.ID, h.State, h.Tool, h.Risk, h.Scope)
	if h.State == api.Started {
		a.field("warning", "still running, or unknown whether the tool ran; it will not be run again")
	}
	a.field("arguments", h.Input)
	a.field("held", describe.Time(h.Time)+" by verdict "+h.Verdict)
	a.field("reason", h.Reason)
	for _, f := range h.Findings {
		a.field("lacks support", fmt.Sprintf("%s = %s (%s)", f.Argument, f.Value, f.Kind))
		if !strings.Contains(h.Reason, f.Problem) {
			a.field("  reason", "it "+f.Problem)
		}
		if l := f.FirstSeen; l.Record != "" {
			a.field("  first seen", fmt.Sprintf("%s in %s (%s, %s)", describe.Time(l.Time), describe.Origin(l), l.Trust, l.Record))
		} else {
			a.field("  first seen", "in no untrusted text, in this spelling")
		}
		for _, fact := range f.OnRecord {
			a.field("  on record", describe.Fact(fact))
		}
		if len(f.OnRecord) == 0 {
			a.field("  on record", "nothing")
		}
	}
	a.field("decided by", h.By)
	a.field("because", h.DeclineReason)
	if h.State == api.Pending || h.State == api.Approved {
		a.field("expires", describe.Time(h.Expires))
	}
}

func (a *app) approve() *cobra.Command {
	d := &api.Decision{Approve: true}
	cmd := a.decide(d, &cobra.Command{
		Use:   "approve ID",
		Short: "Let a held call run, once",
		Long: `Approve lets one held call run once, with exactly its recorded arguments. The agent's
host runs it; this command does not. With --remember, the call's values, amounts aside,
also become user-confirmed facts about SUBJECT, so the next such call needs no prompt.`,
		Example: "  colorfast approve r42\n  colorfast approve r42 --remember Acme --for 90d",
		PreRunE: func(*cobra.Command, []string) error {
			if d.For != 0 && d.Remember == "" {
				return usagef("--for says how long to remember, so it needs --remember")
			}
			return nil
		},
	})
	cmd.Flags().StringVar(&d.Remember, "remember", "", "state the call's values as facts about `SUBJECT`")
	durationFlag(cmd, &d.For, "for", "how long those facts last (default 400d)")
	return cmd
}

func (a *app) decline() *cobra.Command {
	d := &api.Decision{}
	cmd := a.decide(d, &cobra.Command{
		Use:     "decline ID",
		Short:   "Refuse a held call, or take back its approval",
		Example: "  colorfast decline r42 --reason 'Acme has not changed banks'",
	})
	cmd.Flags().StringVar(&d.Reason, "reason", "", "the `WORDS` that the model is told")
	return cmd
}

func (a *app) decide(d *api.Decision, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
		d.ID = args[0]
		h, err := m.Decide(ctx, *d)
		if err != nil {
			return err
		}
		a.result(h, func() {
			a.out.Line("%s %s by %s: %s %s", h.ID, h.State, h.By, h.Tool, h.Input)
			if d.Remember != "" {
				a.out.Line("Its values are remembered for %s.", d.Remember)
			}
		})
		return nil
	})
	byFlag(cmd, &d.By)
	return cmd
}

func (a *app) endorse() *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:   "endorse MEMORY",
		Short: "Confirm a memory as true",
		Long: `Endorse writes a user-confirmed copy of a memory, which vouches for every value that it
names. Read all of it first, with 'colorfast memories MEMORY'.`,
		Example: "  colorfast endorse 0198c5d2-7a3e-7c41-9b1f-5e2d8a6c4f10",
		Args:    cobra.ExactArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			memory, err := m.Endorse(ctx, args[0], by)
			if err == nil {
				a.result(memory, func() { a.showMemory(memory) })
			}
			return err
		}),
	}
	byFlag(cmd, &by)
	return cmd
}
