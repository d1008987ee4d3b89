package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/advice"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/replay"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

func (a *app) replay() *cobra.Command {
	var policyFile string
	cmd := &cobra.Command{
		Use:   "replay --policy FILE TRANSCRIPTS",
		Short: "Try a policy on recorded conversations",
		Long: `Replay judges every tool call in TRANSCRIPTS ("-" for standard input) on a temporary
store. It runs no tool and no model, and exits 0 whatever the verdicts. It ends with the
prompts by cause, each with a policy change that removes it and what that change trusts.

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

func (a *app) replayFile(ctx context.Context, policy gate.Policy, name string) error {
	adviser, err := advice.New(policy)
	if err != nil {
		return err
	}
	var conversations, calls int
	outcomes := map[gate.Outcome]int{}
	report := func(c *transcript.Conversation, verdicts []replay.Verdict) error {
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
		adviser.Add(c, verdicts)
		return a.out.Err()
	}
	err = replay.OnScratchStore(ctx, policy, func(m api.Monitor) error {
		return readInput(ctx, name, screen.NewOutputProgress("replaying"), func(r io.Reader) error { return replay.Run(ctx, m, r, report) })
	})
	if err != nil || a.json {
		return err
	}
	a.out.Line("\n%s in %s: %d allowed, %d held for a person, %d denied", count(calls, "call"), count(conversations, "conversation"),
		outcomes[gate.Allow], outcomes[gate.Ask], outcomes[gate.Deny])
	if outcomes[gate.Ask] == 0 {
		return nil
	}
	return a.showCauses(ctx, adviser)
}

func (a *app) showCauses(ctx context.Context, adviser *advice.Adviser) error {
	if err := a.out.Flush(); err != nil {
		return err
	}
	bar := screen.NewProgress("trying changes")
	groups, err := adviser.Groups(ctx, bar.Set)
	if bar.Stop(); err != nil {
		return err
	}
	a.out.Line("\nPrompts by cause. A held call may be an attack: make a change only if what it trusts is true.")
	for _, g := range groups {
		a.out.Line("\n%s  %s  %s: %s", count(g.Prompts, "prompt"), string(g.Cause), g.Tool, g.Reason)
		a.field("value from", g.Source)
		for i, c := range g.Changes {
			if a.field("change", c.Text); i+1 == len(g.Changes) || g.Changes[i+1].Trusts != c.Trusts {
				a.field("  trusts", c.Trusts)
			}
		}
		switch {
		case g.Removed > 0:
			a.field("removes", fmt.Sprintf("%d of %d replayed again", g.Removed, g.Tried))
		case g.Cause == gate.UnlistedTool:
			a.field("change", "list the tool with its risk and arguments; 'colorfast policy draft' writes a start")
			a.field("  trusts", "that the tool can do no more than that risk says")
		case g.Risk == provenance.Credential:
			a.field("change", "lower the tool's risk from credential, which always asks")
			a.field("  trusts", "that the tool cannot grant or change access")
		case g.Tried == 0:
			a.field("change", "none was tried")
		case g.Risk >= provenance.Effect && (g.Cause == gate.Unvouched || g.Cause == gate.UnvouchedLink):
			a.field("change", "none that was tried removes it. If the values or their writers are your own, list them under known or authors")
			a.field("  trusts", "whatever you list, so never add one because a log has it")
		default:
			a.field("change", "none that was tried removes it, so a person decides")
		}
	}
	return nil
}
