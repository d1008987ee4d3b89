package cli

import (
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/config"
	"github.com/colorfast/colorfast/provenance"
)

// refuseBlanks keeps an unset shell variable from widening a command: an empty
// --scope would mean every scope, and an empty --checkpoint no check.
func refuseBlanks(cmd *cobra.Command, args []string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Value.Type() == "string" && strings.TrimSpace(f.Value.String()) == "" {
			err = usagef("--%s is empty; give it a value or leave it out", f.Name)
		}
	})
	completing := cmd.Name() == cobra.ShellCompRequestCmd // the shell passes the word so far
	if !completing && slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }) {
		err = usagef("an argument is empty")
	}
	return err
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

func scopeFlag(cmd *cobra.Command, scope *string) {
	cmd.Flags().StringVar(scope, "scope", "", "only this `SCOPE`, such as a user")
}

func byFlag(cmd *cobra.Command, by *string) {
	name := ""
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	cmd.Flags().StringVar(by, "by", name, "the `NAME` to record for this")
}

func dryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVarP(dryRun, "dry-run", "n", false, "show what would happen, and change nothing")
}

// channelFlags lets the operator name where text came from. It is external unless they say more.
func channelFlags(cmd *cobra.Command, c *api.Channel) {
	c.Trust = provenance.External
	cmd.Flags().StringVar(&c.Source, "source", "", "the channel's `NAME`, such as wiki:handbook")
	cmd.Flags().StringVar(&c.Domain, "domain", "", "the `NAME` of who answers for that source")
	cmd.Flags().TextVar(&c.Trust, "trust", c.Trust, "the `LEVEL`: unknown, external, agent, trusted-tool, user-history or system")
}

// choicesFlag takes a list with commas, or the flag several times.
func choicesFlag[T ~string](cmd *cobra.Command, into *[]T, name, usage string, choices ...T) {
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", ")
	cmd.Flags().Func(name, usage+" (a `LIST` from "+list+")", func(s string) error {
		for word := range strings.SplitSeq(s, ",") {
			choice := T(strings.TrimSpace(word))
			if !slices.Contains(choices, choice) {
				return errors.New("use " + list)
			}
			*into = append(*into, choice)
		}
		return nil
	})
}

func durationFlag(cmd *cobra.Command, d *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage+", as a `DURATION` such as 90d or 12h", func(s string) (err error) {
		*d, err = config.ParseDuration(s)
		return err
	})
}

func periodFlags(cmd *cobra.Command, since, until *time.Time) {
	cmd.Flags().Func("since", "from this `TIME`: 2026-03-01, 2026-03-01T09:30:00Z, or an age such as 7d", func(s string) (err error) {
		*since, err = parseTime(s, false)
		return err
	})
	cmd.Flags().Func("until", "up to this `TIME`; a date includes its whole day", func(s string) (err error) {
		*until, err = parseTime(s, true)
		return err
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !until.IsZero() && !until.After(*since) {
			return usagef("--until must be after --since")
		}
		return nil
	}
}

// parseTime reads a time, in the local zone unless it names another.
func parseTime(s string, endOfDay bool) (time.Time, error) {
	if t, err := time.ParseInLocation(time.DateOnly, s, time.Local); err == nil {
		if endOfDay {
			t = t.AddDate(0, 0, 1)
		}
		return t, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			return t, nil
		}
	}
	if age, err := config.ParseDuration(s); err == nil {
		return time.Now().Add(-age), nil
	}
	return time.Time{}, errors.New("use 2026-03-01, '2026-03-01 09:30', 2026-03-01T09:30:00Z, or an age such as 7d")
}
