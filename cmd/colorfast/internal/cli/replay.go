package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/replay"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/gate"
)

func (a *app) replay() *cobra.Command {
	var policyFile string
	cmd := &cobra.Command{
		Use:   "replay --policy FILE TRANSCRIPTS",
		Short: "Try a policy on recorded conversations",
		Long: `Replay judges every tool call in TRANSCRIPTS ("-" for standard input) on a temporary
store. It runs no tool and no model, and exits 0 whatever the verdicts.

A conversation, of at most 64 MiB, is {"id": ..., "user": ..., "messages": [...]} or a list of
messages, as OpenAI, Anthropic, LangChain or langchaingo log them. The file has one after
another, or a list of them. Conversations with the same "user" share memory.`,
		Example: "  colorfast replay --policy policy.yaml chats.jsonl",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := a.policyFile(policyFile)
			if err != nil {
				return err
			}
			policy, err := gate.LoadPolicy(file)
			if err != nil {
				return err
			}
			return a.replayFile(ctx, policy, args[0])
		}),
	}
	cmd.Flags().StringVar(&policyFile, "policy", "", "the policy `FILE` to try (default the configured one)")
	return cmd
}

func (a *app) replayFile(ctx context.Context, policy gate.Policy, name string) (err error) {
	dir, err := os.MkdirTemp("", "colorfast-replay-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	m, err := embedded.Open(ctx, dir, lexical.New(), policy)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	var conversations, calls int
	outcomes := map[gate.Outcome]int{}
	err = readInput(ctx, name, screen.NewOutputProgress("replaying"), func(r io.Reader) error {
		return replay.Run(ctx, m, r, func(verdicts []replay.Verdict) error {
			conversations++
			for _, v := range verdicts {
				a.item(calls == 0, v, []string{"TRACE", "CALL", "TOOL", "RISK", "VERDICT", "REASON"},
					v.Trace, v.Call, v.Tool, v.Risk.String(), string(v.Outcome), v.Reason)
				calls++
				outcomes[v.Outcome]++
			}
			if a.json {
				return a.out.Flush() // a reader may be following a live log
			}
			return a.out.Err()
		})
	})
	if err == nil && !a.json {
		a.out.Line("\n%s in %s: %d allowed, %d held for a person, %d denied", count(calls, "call"), count(conversations, "conversation"),
			outcomes[gate.Allow], outcomes[gate.Ask], outcomes[gate.Deny])
	}
	return err
}
