package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
)

func (a *app) revoke() *cobra.Command {
	var r api.Revocation
	cmd := &cobra.Command{
		Use:   "revoke (ID | --source NAME | --domain NAME)",
		Short: "Withdraw a memory, fact, source or domain, and all that came of it",
		Long: `Revoke takes records and all that derives from them out of recall. They vouch for nothing,
held calls that rest on them lapse, and running agents obey at their next decision. It
lists the allowed actions that they supported or were shown to, for you to review.

By source or domain it also binds later records, until --until. 'colorfast lift' undoes it.
A NAME that ends in * matches any rest.`,
		Example: "  colorfast revoke --source read_mail --since 2026-03-01 --dry-run\n  colorfast revoke r17 --reason \"wrong account\"",
		Args: func(cmd *cobra.Command, args []string) error {
			if !exactlyOne(args, r.Source, r.Domain) {
				return usagef("name exactly one of ID, --source and --domain")
			}
			return nil
		},
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			r.ID = strings.Join(args, "")
			impact, err := withProgress(ctx, "revoking", m.Revoke, r)
			if err != nil {
				return err
			}
			a.result(impact, func() {
				a.showImpact(impact, r.DryRun, "Revoked", "Would revoke")
				if !r.DryRun {
					a.out.Line("To undo it: colorfast lift %s", impact.ID)
				}
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&r.Source, "source", "", "all that arrived on the source `NAME`")
	cmd.Flags().StringVar(&r.Domain, "domain", "", "all that the domain `NAME` answers for")
	cmd.Flags().StringVar(&r.Reason, "reason", "", "`TEXT` to record with it")
	scopeFlag(cmd, &r.Scope)
	periodFlags(cmd, &r.Since, &r.Until)
	byFlag(cmd, &r.By)
	dryRunFlag(cmd, &r.DryRun)
	return cmd
}

func (a *app) lift() *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:     "lift REVOCATION",
		Short:   "Undo a revocation",
		Long:    "Lift undoes a revocation by a later record. 'colorfast log --kind revoke' lists their IDs.",
		Example: "  colorfast lift r57",
		Args:    cobra.ExactArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			if err := m.Lift(ctx, args[0], by); err != nil {
				return err
			}
			a.result(map[string]string{"lifted": args[0]}, func() { a.out.Line("Lifted %s.", args[0]) })
			return nil
		}),
	}
	byFlag(cmd, &by)
	return cmd
}

func (a *app) forget() *cobra.Command {
	var e api.Erasure
	cmd := &cobra.Command{
		Use:   "forget (MEMORY | --scope SCOPE | --before TIME)",
		Short: "Erase a memory, a whole user or all that is old, for good",
		Long: `Forget erases content, vectors, summaries made from them and kept arguments. The log
still verifies. It cannot be undone, and it does not reach backups.

With --before it erases by age, in every scope or in one, and gives the space back. Live facts,
current notes, revocations in force and open approvals stay.`,
		Example: "  colorfast forget --scope ana --dry-run\n  colorfast forget --before 365d\n  colorfast forget 0198c5d2-7a3e-7c41-9b1f-5e2d8a6c4f10",
		Args: func(cmd *cobra.Command, args []string) error {
			if byAge := !e.Before.IsZero(); byAge && len(args) > 0 || !byAge && !exactlyOne(args, e.Scope) {
				return usagef("name exactly one of MEMORY and --scope, or a time with --before")
			}
			return nil
		},
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			e.Memory = strings.Join(args, "")
			impact, err := withProgress(ctx, "erasing", m.Forget, e)
			if err == nil {
				a.result(impact, func() { a.showImpact(impact, e.DryRun, "Erased", "Would erase") })
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&e.Scope, "scope", "", "everything of this `SCOPE`, such as a user")
	cmd.Flags().Func("before", "what is older than this `TIME`: 2026-03-01, or an age such as 365d", func(s string) (err error) {
		e.Before, err = parseTime(s, false)
		return err
	})
	byFlag(cmd, &e.By)
	dryRunFlag(cmd, &e.DryRun)
	return cmd
}

func exactlyOne(args []string, flags ...string) bool {
	n := len(args)
	for _, value := range flags {
		if value != "" {
			n++
		}
	}
	return n == 1
}

func (a *app) showImpact(i api.Impact, dryRun bool, did, would string) {
	if dryRun {
		did = would
	}
	a.out.Line("%s %s, %s and %s.", did, count(len(i.Memories), "memory"), count(len(i.Facts), "fact"), count(len(i.Approvals), "held call"))
	if len(i.Memories)+len(i.Facts)+len(i.Approvals)+len(i.Actions) == 0 {
		a.out.Line("If you expected more, check the name against 'colorfast log'.")
	}
	a.fields("memory", i.Memories)
	a.fields("fact", i.Facts)
	a.fields("held call", i.Approvals)
	if len(i.Actions) > 0 {
		a.out.Line("It supported or was shown to %s:", count(len(i.Actions), "allowed action"))
	}
	for n, e := range i.Actions {
		a.showEntry(n == 0, e)
	}
}
