package cli

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/draft"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/fit"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/gate"
)

func (a *app) policy() *cobra.Command {
	return parent("policy", "Check or draft a policy", a.policyCheck(), a.policyDraft())
}

// policyFile returns the named file, or else the configuration's.
func (a *app) policyFile(named string) (string, error) {
	if named != "" {
		return named, nil
	}
	c, err := a.config()
	if err != nil {
		return "", err
	}
	if c.Policy == "" {
		return "", usagef("no policy: name its file, or set policy in the configuration file")
	}
	return c.Policy, nil
}

func (a *app) policyCheck() *cobra.Command {
	var against []string
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "List a policy's mistakes, and where it does not fit your logs",
		Long: `Check reads FILE, or else the configured policy, and lists its mistakes by line. With --against
it also reports paths that matched nothing, unlisted arguments and tools, and trusted fields
in which the agent's own text came back. It exits 3 if it finds more than notes.`,
		Example: "  colorfast policy check policy.yaml --against chats.jsonl",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := a.policyFile(strings.Join(args, ""))
			if err != nil {
				return err
			}
			policy, err := gate.LoadPolicy(file)
			if _, unread := errors.AsType[*fs.PathError](err); unread {
				return err
			}
			report := policyReport{File: file, Tools: len(policy.Tools), Mistakes: []string{}}
			if err != nil {
				report.Mistakes = strings.Split(strings.TrimPrefix(err.Error(), "policy "+file+": "), "\n")
			} else if len(against) > 0 {
				if report.Findings, err = checkAgainst(ctx, policy, against); err != nil {
					return err
				}
			}
			a.result(report, func() { a.showPolicyReport(report) })
			if report.problems() > 0 {
				return errFound
			}
			return nil
		}),
	}
	cmd.Flags().StringArrayVar(&against, "against", nil, "a file of `TRANSCRIPTS` to hold the policy against; may be repeated")
	return cmd
}

type policyReport struct {
	File     string        `json:"file"`
	Tools    int           `json:"tools"`
	Mistakes []string      `json:"mistakes"`
	Findings []fit.Finding `json:"findings,omitzero"`
}

func (r policyReport) problems() int {
	n := len(r.Mistakes)
	for _, f := range r.Findings {
		if !f.Note {
			n++
		}
	}
	return n
}

func checkAgainst(ctx context.Context, policy gate.Policy, files []string) ([]fit.Finding, error) {
	checker, err := fit.New(policy)
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		if err := readInput(ctx, name, screen.NewProgress("reading"), checker.Read); err != nil {
			return nil, err
		}
	}
	return checker.Findings(), nil
}

func (a *app) showPolicyReport(r policyReport) {
	for _, mistake := range r.Mistakes {
		a.out.Line("%s: %s", r.File, mistake)
	}
	for _, f := range r.Findings {
		level := "problem"
		if f.Note {
			level = "note"
		}
		a.out.Row(level, f.Tool, f.Key, f.Problem)
	}
	switch n := r.problems(); {
	case n == 0:
		a.out.Line("%s: no mistakes in %s", r.File, count(r.Tools, "tool"))
	case len(r.Mistakes) == 0:
		a.out.Line("%s: %s with the transcripts", r.File, count(n, "problem"))
	}
}

func (a *app) policyDraft() *cobra.Command {
	return &cobra.Command{
		Use:   "draft FILE...",
		Short: "Write a starting policy from tool definitions or transcripts",
		Long: `Draft reads an MCP tools/list reply, OpenAI or Anthropic tool definitions, or transcripts,
and prints a policy for their tools. Unedited, it allows nothing: every risk is credential,
with a guess and the server's hints in comments. It trusts no result.`,
		Example: "  colorfast policy draft tools.json chats.jsonl > policy.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			d, err := draft.New()
			if err != nil {
				return err
			}
			for _, name := range args {
				if err := readInput(ctx, name, screen.NewProgress("reading"), d.Read); err != nil {
					return err
				}
			}
			text, err := d.YAML()
			if err == nil {
				a.result(map[string]string{"policy": text}, func() { a.out.Exact(text) })
			}
			return err
		}),
	}
}
