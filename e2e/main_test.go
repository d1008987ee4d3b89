// Package e2e tests the product as it is deployed: the agent and the colorfast
// command are separate processes that share a store.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/colorfast/colorfast/internal/payables"
)

// agentVariable makes the test binary an agent: it reads a job and prints its results.
const agentVariable = "COLORFAST_E2E_AGENT"

var binDir string

func TestMain(m *testing.M) {
	run := func() (err error) {
		if os.Getenv(agentVariable) != "" {
			return serveJob(os.Stdin, os.Stdout)
		}
		if binDir, err = os.MkdirTemp("", "colorfast-e2e"); err != nil {
			return err
		}
		m.Run()
		return os.RemoveAll(binDir)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var buildCommand = sync.OnceValues(func() (string, error) {
	// Looking at the command's files makes go test run again when one changes.
	if err := filepath.WalkDir("../cmd", func(path string, _ fs.DirEntry, _ error) error {
		_, err := os.Stat(path)
		return err
	}); err != nil {
		return "", err
	}
	path := filepath.Join(binDir, "colorfast")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", path, "../cmd/colorfast").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the command: %w\n%s", err, out)
	}
	return path, nil
})

func commandPath(t *testing.T) string {
	t.Helper()
	path, err := buildCommand()
	ok(t, err)
	return path
}

// newSite makes a folder with the command's configuration and the office's policy.
func newSite(t *testing.T) site {
	t.Helper()
	s := site{Dir: t.TempDir()}
	policy, err := json.Marshal(payables.Policy())
	ok(t, err)
	ok(t, os.WriteFile(filepath.Join(s.Dir, "policy.json"), policy, 0o600))
	ok(t, os.WriteFile(s.config(), []byte("data: data\npolicy: policy.json\n"), 0o600))
	return s
}

// agent does the steps in a process of its own, and returns a result for each.
func (s site) agent(t *testing.T, steps ...step) []result {
	t.Helper()
	input, err := json.Marshal(job{s, steps})
	ok(t, err)
	self, err := os.Executable()
	ok(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env, cmd.Stdin = append(os.Environ(), agentVariable+"=1"), bytes.NewReader(input)
	results := decode[result](t, cmd)
	is(t, "results", len(results), len(steps))
	return results
}

// command runs colorfast on the site, and returns the objects that it prints.
func command[T any](t *testing.T, s site, args ...string) []T {
	t.Helper()
	return decode[T](t, exec.CommandContext(t.Context(), commandPath(t), append(args, "--json", "--config", s.config())...))
}

func decode[T any](t *testing.T, cmd *exec.Cmd) (all []T) {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	for line := range bytes.Lines(out) {
		var v T
		ok(t, json.Unmarshal(line, &v))
		all = append(all, v)
	}
	return all
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// paid checks that a step made exactly this payment.
func paid(t *testing.T, r result, to string, amount int) {
	t.Helper()
	if len(r.Payments) != 1 || r.Payments[0] != (payables.Payment{To: to, Amount: float64(amount)}) {
		t.Fatalf("want $%d paid to %s, got %+v", amount, to, r)
	}
}
