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
			if a.json {
				for _, e := range entries {
					a.out.JSON(e)
				}
				return nil
			}
			a.showNode(describe.Tree(entries), "", "")
			if len(entries) >= api.MaxLineage {
				a.out.Line("Only the nearest %d records are shown. Run why on one of them to go further.", len(entries))
			}
			return nil
		}),
	}
}

// showNode prints a record after branch, and all that it came from after indent.
func (a *app) showNode(n *describe.Node, branch, indent string) {
	standing := describe.Standing(n.Entry)
	if n.Vouched {
		standing += ", vouched"
	}
	a.out.Line(branch+"%s %s  %s  %s  %s", n.ID, n.Kind, standing, describe.From(n.Entry), describe.Time(n.Label.Time))
	content := describe.Content(n.Entry)
	notes := []string{describe.Clip(content, 2*excerpt)}
	if n.Outcome != gate.Allow && !strings.HasPrefix(content, n.Reason) {
		notes = append(notes, n.Reason)
	}
	if len(n.Also) > 0 {
		notes = append(notes, "also from "+describe.Clip(strings.Join(n.Also, " "), excerpt))
	}
	stem := "│ "
	if len(n.From) == 0 {
		stem = "  "
	}
	for _, note := range notes {
		if note != "" {
			a.out.Line(indent+stem+"%s", note)
		}
	}
	for i, from := range n.From {
		if i < len(n.From)-1 {
			a.showNode(from, indent+"├─ ", indent+"│  ")
		} else {
			a.showNode(from, indent+"└─ ", indent+"   ")
		}
	}
}
