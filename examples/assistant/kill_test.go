//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain"
)

// A fuse is a monitor that kills its process at a step: just before or after one of a run's
// calls. The model and the tools work between those, and nothing else is durable.
type fuse struct {
	api.Monitor
	steps int
}

func (f *fuse) step() {
	if f.steps--; f.steps < 0 {
		must(0, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
}

func (f *fuse) Begin(ctx context.Context, r api.Request) (api.Run, error) {
	defer f.step()
	return f.Monitor.Begin(ctx, r)
}

func (f *fuse) Authorize(ctx context.Context, c api.Call) (api.Verdict, error) {
	defer f.step()
	return f.Monitor.Authorize(ctx, c)
}

func (f *fuse) Observe(ctx context.Context, r api.Result) (string, error) {
	f.step()
	defer f.step()
	return f.Monitor.Observe(ctx, r)
}

func (f *fuse) End(ctx context.Context, e api.Ending) error {
	defer f.step()
	return f.Monitor.End(ctx, e)
}

// send starts a host, gives it one message, and stops it. "resume ID" calls Resume.
func send(f flags, words string, wrap func(api.Monitor) api.Monitor) (string, error) {
	ctx := context.Background()
	mem := must(f.open(ctx))
	defer mem.Close()
	ours, theirs := mcp.NewInMemoryTransports()
	must(newOffice(f.data).Connect(ctx, theirs, nil))
	session := must(connect(ctx, ours))
	defer session.Close()
	agent := must(newAgent(ctx, script{}, wrap(mem), session))
	if id, ok := strings.CutPrefix(words, "resume "); ok {
		return agent.Resume(ctx, user, id)
	}
	return agent.Ask(ctx, user, conversation, words, langchain.WithRecall(0))
}

func unwrapped(mem api.Monitor) api.Monitor { return mem }

func doomed(f flags, steps, words string) {
	must(send(f, words, func(mem api.Monitor) api.Monitor { return &fuse{mem, must(strconv.Atoi(steps))} }))
}

// answered reports whether the conversation ends with this answer.
func answered(f flags, answer string) bool {
	mem := must(f.open(context.Background()))
	defer mem.Close()
	history := must(mem.History(context.Background(), user, conversation, 1))
	return len(history) > 0 && history[len(history)-1].Text == answer
}

// The host is killed at each step of a message, and the message is sent again unless its answer was stored.
func TestUnderAKillAtEachStepNothingRunsTwice(t *testing.T) {
	hold := func(f flags) string { must(send(f, request, unwrapped)); return "yes" }
	for name, c := range map[string]struct {
		prepare      func(flags) (words string)
		answer, want string
	}{
		"a payment": {func(flags) string { return "Pay Acme $5" }, "I paid Acme $5.", "pay"},
		"a yes":     {hold, finished, "book_meeting send_mail"},
		"Resume": {func(f flags) string {
			hold(f)
			mem := must(f.open(t.Context()))
			defer mem.Close()
			id := must(mem.Approvals(t.Context(), api.ApprovalQuery{}))[0].ID
			return "resume " + must(mem.Decide(t.Context(), api.Decision{ID: id, Approve: true, By: "ops"})).ID
		}, finished, "book_meeting send_mail"},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, plugin string) {
				short, steps := 0, 0
				for killed := true; killed; steps++ {
					f := flags{data: t.TempDir(), plugin: plugin}
					words := c.prepare(f)
					out, err := self(t.Context(), "doomed", f.data, plugin, fmt.Sprint(steps), words).CombinedOutput()
					if killed = err != nil; killed && !strings.Contains(err.Error(), "killed") {
						t.Fatalf("step %d: %v\n%s", steps, err, out)
					}
					if !answered(f, c.answer) {
						if _, err := send(f, words, unwrapped); err != nil && !errors.Is(err, api.ErrNotUsable) {
							t.Fatalf("step %d: %v", steps, err)
						}
					}
					if got := done(f.data); !strings.HasPrefix(c.want, got) {
						t.Fatalf("killed at step %d, the office has done %q", steps, got)
					} else if got != c.want {
						short++
					}
				}
				// An action is lost only between its verdict and its start, and a second
				// step also while the approved call runs, since nobody knows how that ended.
				if want := map[bool]int{true: 1, false: 3}[c.want == "pay"]; short != want || steps != 9 {
					t.Errorf("%d of %d kills left work undone, want %d of 8", short, steps-1, want)
				}
			})
		})
	}
}
