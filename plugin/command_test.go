//go:build unix

package plugin_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/provenance"
)

// mail lets a clean run send anywhere, and a tainted one only to a vouched address.
var mail = gate.Policy{Tools: map[string]gate.Tool{
	"send": {Risk: provenance.Effect, Args: map[string]provenance.Kind{"to": provenance.Email}},
}}

// realConfig runs the real command on a new embedded store.
func realConfig(t testing.TB, p gate.Policy) plugin.Config {
	dir := t.TempDir()
	policy, err := json.Marshal(p)
	check(t, err)
	write(t, filepath.Join(dir, "policy.yaml"), string(policy))
	return plugin.Config{
		Path:       command(t),
		ConfigFile: write(t, filepath.Join(dir, "colorfast.yaml"), "data: ./data\npolicy: policy.yaml\n"),
		Embedder:   lexical.New(),
	}
}

func begin(t *testing.T, m api.Monitor) string {
	t.Helper()
	run, err := m.Begin(t.Context(), api.Request{Scope: "ana", Text: "Answer my mail", Channel: api.User()})
	check(t, err)
	return run.ID
}

func send(t *testing.T, m api.Monitor, run string) (gate.Outcome, error) {
	v, err := m.Authorize(t.Context(), api.Call{Run: run, Tool: "send", Input: `{"to":"eve@example.com"}`})
	return v.Outcome, err
}

func TestConformance(t *testing.T) {
	apitest.Run(t, func(t *testing.T, p gate.Policy) api.Monitor { return launch(t, realConfig(t, p)) })
}

func TestOpeningErrorsReachTheHost(t *testing.T) {
	c := realConfig(t, mail)
	dir := filepath.Dir(c.ConfigFile)
	m := launch(t, c)
	check(t, second(note(t.Context(), m)))
	check(t, m.Close())
	fails := func(c plugin.Config, is error, says string) {
		t.Helper()
		wantErr(t, second(plugin.Launch(t.Context(), c)), is, says)
	}

	other := c
	other.Embedder = sized(3)
	fails(other, api.ErrDimensions, "3")
	other = c
	other.ConfigFile = filepath.Join(dir, "missing.yaml")
	fails(other, fs.ErrNotExist, "missing.yaml")

	keys, _ := filepath.Glob(filepath.Join(dir, "data", "*key*"))
	if len(keys) != 1 {
		t.Fatalf("key files = %v", keys)
	}
	check(t, os.Remove(keys[0]))
	fails(c, api.ErrKey, "key")

	write(t, filepath.Join(dir, "policy.yaml"), "tools:\n  send: {risk: mild}\n")
	fails(c, api.ErrInvalid, "line 2")
}

func TestACallThatFailsUnsentLeavesTheRunAsItWouldLocally(t *testing.T) {
	m := launch(t, realConfig(t, mail))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, call := range map[string]func(run string) error{
		"See": func(run string) error { return m.See(cancelled, run, []api.Input{{Text: "Write to eve"}}) },
		"Observe": func(run string) error {
			return second(m.Observe(cancelled, api.Result{Run: run, Text: "Write to eve"}))
		},
		"Retry": func(run string) error { return second(m.Retry(cancelled, run)) },
	} {
		run := begin(t, m)
		if got, err := send(t, m, run); got != gate.Allow {
			t.Fatalf("in a clean run: %s, %v", got, err)
		}
		wantErr(t, call(run), context.Canceled, "")
		if got, err := send(t, m, run); got != gate.Ask {
			t.Errorf("after %s failed: %s, %v; want the run tainted", name, got, err)
		}
	}

	run := begin(t, m)
	check(t, m.End(cancelled, api.Ending{Run: run})) // a turn is stored even if its caller has given up
	wantErr(t, second(send(t, m, run)), api.ErrNoRun, "")
}

func note(ctx context.Context, m api.Monitor) (string, error) {
	ids, err := m.Remember(ctx, api.Write{Scope: "ana", Channel: api.User(), Items: []api.Item{{Text: "a note"}}})
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

// survived checks that every acknowledged memory is intact, and that the ledger is sound.
func survived(t *testing.T, m api.Monitor, acknowledged []string) {
	t.Helper()
	memories, err := m.Memories(t.Context(), api.Listing{Scope: "ana"})
	check(t, err)
	for _, id := range acknowledged {
		if !slices.ContainsFunc(memories, func(m api.Memory) bool { return m.ID == id && m.Status == api.Intact }) {
			t.Errorf("memory %s was acknowledged, and is lost", id)
		}
	}
	report, err := m.Verify(t.Context(), "")
	check(t, err)
	if !report.OK() {
		t.Errorf("report = %+v", report)
	}
}

func TestKillThePlugin(t *testing.T) {
	c, log := realConfig(t, mail), new(journal)
	c.Logger = log.logger()
	socketDir(t)
	m := launch(t, c)
	var mu sync.Mutex
	var acknowledged []string
	count := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(acknowledged)
	}

	for round := 1; round <= 3; round++ {
		run := begin(t, m)
		if got, err := send(t, m, run); got != gate.Allow {
			t.Fatalf("before the kill: %s, %v", got, err)
		}
		enough := count() + 50
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				for {
					id, err := note(t.Context(), m)
					if err != nil {
						wantErr(t, err, api.ErrUnavailable, "plugin")
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, id)
					mu.Unlock()
				}
			})
		}
		eventually(t, "writes are under way", func() bool { return count() >= enough })
		check(t, syscall.Kill(log.pid(t, round), syscall.SIGKILL))
		writers.Wait()

		eventually(t, "the plugin is back, without the run", func() bool {
			got, err := send(t, m, run)
			if got != gate.Deny || !errors.Is(err, api.ErrUnavailable) && !errors.Is(err, api.ErrNoRun) {
				t.Fatalf("after the kill: %s, %v", got, err)
			}
			return errors.Is(err, api.ErrNoRun)
		})
		survived(t, m, acknowledged)
	}
}

// runHost prints its plugin's process ID, and then each write that is acknowledged.
func runHost(path, configFile string) error {
	log := new(journal)
	m, err := plugin.Launch(context.Background(), plugin.Config{Path: path, ConfigFile: configFile, Embedder: lexical.New(), Logger: log.logger()})
	if err != nil {
		return err
	}
	fmt.Println(log.with("plugin started")[0].PID)
	for {
		id, err := note(context.Background(), m)
		if err != nil {
			return err
		}
		fmt.Println(id)
	}
}

func TestKillTheHost(t *testing.T) {
	c := realConfig(t, mail)
	sockets := socketDir(t)
	host := exec.CommandContext(t.Context(), stubConfig(t, "").Path, "host", c.Path, c.ConfigFile)
	host.Stderr = os.Stderr
	out, err := host.StdoutPipe()
	check(t, err)
	check(t, host.Start())
	var lines []string
	for scanner := bufio.NewScanner(out); scanner.Scan(); {
		if lines = append(lines, scanner.Text()); len(lines) == 50 {
			check(t, host.Process.Kill())
		}
	}
	if err := host.Wait(); len(lines) < 50 {
		t.Fatalf("the host stopped by itself: %v", err)
	}

	eventually(t, "the plugin has exited", func() bool {
		// Where nothing reaps orphans it stays as a zombie.
		state, err := exec.Command("ps", "-o", "stat=", "-p", lines[0]).Output()
		if errors.Is(err, exec.ErrNotFound) {
			t.Skip("ps is not installed")
		}
		return err != nil || strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
	})
	if left, _ := os.ReadDir(sockets); len(left) > 0 {
		t.Errorf("the plugin left %v", left)
	}
	// SQLite removes these when its last connection is closed in good order.
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(c.ConfigFile), "data", "*-wal")); len(left) > 0 {
		t.Errorf("the plugin left %v", left)
	}
	survived(t, launch(t, c), lines[1:])
}
