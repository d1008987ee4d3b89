package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
)

func (a *app) notes() *cobra.Command {
	return parent("notes", "List, correct and delete the notes about a user", a.listNotes(), a.correctNote(), a.deleteNote())
}

func (a *app) listNotes() *cobra.Command {
	var q api.NoteQuery
	cmd := &cobra.Command{
		Use:     "list --scope SCOPE",
		Short:   "List a user's notes with their dates",
		Example: "  colorfast notes list --scope ana --all",
		Args:    cobra.NoArgs,
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, _ []string) error {
			notes, err := m.Notes(ctx, q)
			if err != nil {
				return err
			}
			for i, n := range notes {
				a.showNote(i == 0, n)
			}
			a.none(len(notes), "notes")
			return nil
		}),
	}
	cmd.Flags().StringVar(&q.Scope, "scope", "", "the `SCOPE` whose notes they are, such as a user")
	cmd.Flags().BoolVar(&q.Past, "all", false, "also those that were replaced or revoked")
	require(cmd, "scope")
	return cmd
}

func (a *app) showNote(first bool, n api.Note) {
	a.item(first, n, []string{"ID", "STATUS", "SINCE", "UNTIL", "TEXT"},
		n.Memory.ID, string(n.Memory.Status), describe.Time(n.Since), describe.Time(n.Until), n.Memory.Text)
}

func (a *app) correctNote() *cobra.Command {
	var c api.Correction
	cmd := &cobra.Command{
		Use:   "correct NOTE TEXT",
		Short: "Replace a note by your own wording",
		Long: `Correct replaces a current note, which is kept with its dates. TEXT vouches for its values
as the user's own words do. It needs the agents' embedder in the configuration file.`,
		Example: `  colorfast notes correct 0198c5d2-7a3e-7c41-9b1f-5e2d8a6c4f10 "Ana lives in Potsdam."`,
		Args:    cobra.ExactArgs(2),
		RunE: a.run(func(ctx context.Context, args []string) error {
			c.Note, c.Text = args[0], args[1]
			return a.open(ctx, config.Needs{Embedder: true}, func(m *adapter.Monitor) error {
				n, err := m.CorrectNote(ctx, c)
				if err == nil {
					a.showNote(true, n)
				}
				return err
			})
		}),
	}
	byFlag(cmd, &c.By)
	return cmd
}

func (a *app) deleteNote() *cobra.Command {
	return &cobra.Command{
		Use:     "delete NOTE",
		Short:   "Delete a note and those that it replaced",
		Long:    "Delete leaves the message behind the note, which can still be recalled. 'colorfast forget' erases both.",
		Example: "  colorfast notes delete 0198c5d2-7a3e-7c41-9b1f-5e2d8a6c4f10",
		Args:    cobra.ExactArgs(1),
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, args []string) error {
			if err := m.DeleteNote(ctx, args[0]); err != nil {
				return err
			}
			a.result(map[string]string{"deleted": args[0]}, func() { a.out.Line("Deleted %s.", args[0]) })
			return nil
		}),
	}
}
