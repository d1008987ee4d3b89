package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/provenance"
)

func (a *app) remember() *cobra.Command {
	var w api.Write
	var kind, subject string
	var life time.Duration
	cmd := &cobra.Command{
		Use:   "remember --scope SCOPE (--source NAME TEXT | --domain NAME --kind KIND VALUE)",
		Short: "Store a text from a named channel, or state a fact",
		Long: `Remember stores TEXT ("-" for standard input) as a memory, which is external unless --trust
says more. It needs the agents' embedder in the configuration file.

With --kind it states VALUE as a fact instead, which vouches for it in that scope.
That replaces earlier values for the same domain, subject and kind.`,
		Example: `  colorfast remember --scope ana --source wiki:handbook --trust system "Invoices are due in 30 days."
  colorfast remember --scope ana --domain erp --subject Acme --kind id:account ACME-AP-7`,
		Args: cobra.ExactArgs(1),
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		c := w.Channel
		switch {
		case kind == "" && (subject != "" || life != 0):
			return usagef("--subject and --for belong to a fact, so they need --kind")
		case kind == "" && c.Source == "":
			return usagef("name the text's channel with --source, or state a fact with --kind")
		case kind == "":
			return a.rememberText(ctx, w, args[0])
		case c.Domain == "":
			return usagef("a fact needs --domain: who answers for it")
		}
		f := api.Fact{Scope: w.Scope, Domain: c.Domain, Source: c.Source, Subject: subject, Kind: provenance.Kind(kind), Value: args[0]}
		if err := f.Kind.Check(); err != nil {
			return usageError{err}
		}
		if cmd.Flags().Changed("trust") {
			return usagef("--trust belongs to a text; a stated fact is always trusted")
		}
		if life != 0 {
			f.Expires = time.Now().Add(life)
		}
		return a.open(ctx, config.Needs{Create: true}, func(s *adapter.Monitor) error {
			stated, err := s.State(ctx, f)
			if err == nil {
				a.showFact(true, stated)
			}
			return err
		})
	})
	cmd.Flags().StringVar(&w.Scope, "scope", "", "the `SCOPE` whose memory it is, such as a user")
	channelFlags(cmd, &w.Channel)
	cmd.Flags().StringVar(&kind, "kind", "", "state a fact of this `KIND`, such as iban, email or id:account")
	cmd.Flags().StringVar(&subject, "subject", "", "the `NAME` of whom the fact is about")
	durationFlag(cmd, &life, "for", "how long the fact lasts (default for ever)")
	require(cmd, "scope")
	return cmd
}

func (a *app) rememberText(ctx context.Context, w api.Write, text string) (err error) {
	if text == "-" {
		if text, err = readText(ctx, "-", api.MaxText); err != nil {
			return err
		}
	}
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%w: the text is empty", api.ErrInvalid)
	}
	w.Items = []api.Item{{Text: text}}
	return a.open(ctx, config.Needs{Create: true, Embedder: true}, func(s *adapter.Monitor) error {
		ids, err := s.Remember(ctx, w)
		if err != nil {
			return err
		}
		return a.showMemories(ctx, s, api.Listing{Scope: w.Scope, IDs: ids, Retired: true})
	})
}
