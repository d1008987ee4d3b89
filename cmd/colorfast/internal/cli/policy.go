package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/draft"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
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
	return &cobra.Command{
		Use:     "check [FILE]",
		Short:   "List a policy's mistakes, by line",
		Long:    "Check reads FILE, or else the configured policy. It exits 3 if there are mistakes.",
		Example: "  colorfast policy check policy.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.run(func(_ context.Context, args []string) error {
			file, err := a.policyFile(strings.Join(args, ""))
			if err != nil {
				return err
			}
			policy, err := gate.LoadPolicy(file)
			if _, unread := errors.AsType[*fs.PathError](err); unread {
				return err
			}
			report := struct {
				File     string   `json:"file"`
				Tools    int      `json:"tools"`
				Mistakes []string `json:"mistakes"`
			}{file, len(policy.Tools), []string{}}
			if err != nil {
				report.Mistakes = strings.Split(strings.TrimPrefix(err.Error(), "policy "+file+": "), "\n")
				err = errFound
			}
			a.result(report, func() {
				for _, mistake := range report.Mistakes {
					a.out.Line("%s: %s", file, mistake)
				}
				if err == nil {
					a.out.Line("%s: no mistakes in %s", file, count(report.Tools, "tool"))
				}
			})
			return err
		}),
	}
}

func (a *app) policyDraft() *cobra.Command {
	return &cobra.Command{
		Use:   "draft TRANSCRIPTS...",
		Short: "Write a cautious starting policy from transcripts",
		Long: `Draft prints a policy for the tools that the transcripts call. Unedited, it allows
nothing: every risk is credential, with a guess in a comment. It trusts no result and
leaves no argument free.`,
		Example: "  colorfast policy draft chats.jsonl > policy.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			d, err := draft.New()
			if err != nil {
				return err
			}
			for _, name := range args {
				err := readInput(ctx, name, screen.NewProgress("reading"), func(r io.Reader) error {
					for c, err := range transcript.Read(r) {
						if err != nil {
							return err
						}
						d.Add(c)
					}
					return nil
				})
				if err != nil {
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
