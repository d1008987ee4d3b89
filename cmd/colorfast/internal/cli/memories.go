package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/provenance"
)

// pageSize is how many entries a listing asks the monitor for at once.
const pageSize = 1000

func (a *app) memories() *cobra.Command {
	var l api.Listing
	var trusts []string
	var limit uint
	cmd := &cobra.Command{
		Use:     "memories [ID...]",
		Short:   "List memories with their labels, or show some in full",
		Example: "  colorfast memories --scope ana --trust external,unknown",
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			if len(args) > 0 {
				return a.showMemories(ctx, m, api.Listing{Scope: l.Scope, IDs: args, Retired: true})
			}
			shown := 0
			for l.Limit = pageSize; a.out.Err() == nil; {
				page, err := m.Memories(ctx, l)
				if err != nil {
					return err
				}
				for _, memory := range page {
					label := memory.Label
					if len(trusts) > 0 && !slices.Contains(trusts, label.Trust.String()) {
						continue
					}
					a.item(shown == 0, memory, []string{"ID", "SCOPE", "TRUST", "STATUS", "FROM", "TEXT"},
						memory.ID, label.Scope, label.Trust.String(), string(memory.Status), describe.Origin(label), describe.Clip(memory.Text, excerpt))
					if shown++; uint(shown) == limit {
						return nil
					}
				}
				if len(page) == 0 {
					break
				}
				l.After = page[len(page)-1].Label.Record
			}
			a.none(shown, "memories")
			return nil
		}),
	}
	var levels []string
	for t := provenance.Unknown; t <= provenance.System; t++ {
		levels = append(levels, t.String())
	}
	scopeFlag(cmd, &l.Scope)
	choicesFlag(cmd, &trusts, "trust", "only these levels", levels...)
	cmd.Flags().BoolVar(&l.Retired, "all", false, "also those that were replaced or revoked")
	cmd.Flags().UintVar(&limit, "limit", 0, "stop after `N` memories")
	return cmd
}

func (a *app) showMemories(ctx context.Context, m api.Monitor, l api.Listing) error {
	found, err := m.Memories(ctx, l)
	if err != nil {
		return err
	}
	for _, id := range l.IDs {
		i := slices.IndexFunc(found, func(memory api.Memory) bool { return memory.ID == id })
		if i < 0 {
			return fmt.Errorf("memory %s %w; 'colorfast memories --all' lists their IDs", id, api.ErrNotFound)
		}
		a.result(found[i], func() { a.showMemory(found[i]) })
	}
	return nil
}

func (a *app) showMemory(m api.Memory) {
	a.out.Line("%s  %s  %s", m.ID, m.Label.Trust, m.Status)
	a.field("scope", m.Label.Scope)
	a.field("from", describe.Origin(m.Label))
	a.field("domain", m.Label.Domain)
	a.field("written", fmt.Sprintf("%s (%s, %s)", describe.Time(m.Label.Time), m.Label.Step, m.Label.Record))
	a.field("conversation", m.Conversation)
	a.field("metadata", string(m.Metadata))
	a.field("text", m.Text)
}

func (a *app) facts() *cobra.Command {
	var scope string
	cmd := &cobra.Command{
		Use:     "facts",
		Short:   "List the live facts, which vouch for values",
		Example: "  colorfast facts --scope ana",
		Args:    cobra.NoArgs,
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, _ []string) error {
			facts, err := m.Facts(ctx, scope)
			if err != nil {
				return err
			}
			for i, f := range facts {
				a.showFact(i == 0, f)
			}
			a.none(len(facts), "facts")
			return nil
		}),
	}
	scopeFlag(cmd, &scope)
	return cmd
}

func (a *app) showFact(first bool, f api.Fact) {
	a.item(first, f, []string{"ID", "SCOPE", "SUBJECT", "KIND", "VALUE", "DOMAIN", "TRUST", "EXPIRES"},
		f.ID, f.Scope, f.Subject, string(f.Kind), f.Value, f.Domain, f.Trust.String(), describe.Time(f.Expires))
}
