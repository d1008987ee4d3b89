//go:build unix

package plugin_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin"
)

// The test binary plays three more parts: a plugin with a stub monitor, a bare
// go-plugin, and a host that a test can kill.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv(bareHandshake.MagicCookieKey) != "":
		serveBare()
	case plugin.Started():
		must(serveStub(filepath.Base(os.Args[len(os.Args)-1])))
	case len(os.Args) == 4 && os.Args[1] == "host":
		must(runHost(os.Args[2], os.Args[3]))
	default:
		var err error
		binDir, err = os.MkdirTemp("", "colorfast-bin")
		must(err)
		defer os.RemoveAll(binDir)
		m.Run()
	}
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var binDir string

var install = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "install", "../cmd/colorfast")
	cmd.Env = append(os.Environ(), "GOBIN="+binDir)
	return cmd.CombinedOutput()
})

// command returns the real colorfast command.
func command(t testing.TB) string {
	t.Helper()
	if out, err := install(); err != nil {
		t.Fatalf("go install: %v\n%s", err, out)
	}
	return filepath.Join(binDir, "colorfast")
}

func launch(t testing.TB, c plugin.Config) api.Monitor {
	t.Helper()
	m, err := plugin.Launch(t.Context(), c)
	check(t, err)
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	return m
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// shortTempDir is for sockets, whose paths can have about 100 bytes.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "cf")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A journal is a host's log.
type journal struct {
	mu    sync.Mutex
	lines []line
}

type line struct {
	Level, Message, Text, Error string
	PID, Count                  int
	RestartIn                   string `json:"restart_in"`
}

func (j *journal) logger() zerolog.Logger { return zerolog.New(j) }

func (j *journal) Write(p []byte) (int, error) {
	var l line
	must(json.Unmarshal(p, &l))
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, l)
	return len(p), nil
}

func (j *journal) with(message string) []line {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.lines), func(l line) bool { return l.Message != message })
}

// await returns the first n lines that have the message.
func (j *journal) await(t testing.TB, n int, message string) []line {
	t.Helper()
	eventually(t, fmt.Sprintf("the log says %q %d times", message, n), func() bool { return len(j.with(message)) >= n })
	return j.with(message)[:n]
}

// pid returns the process ID of the nth plugin, once it has started.
func (j *journal) pid(t testing.TB, n int) int {
	t.Helper()
	return j.await(t, n, "plugin started")[n-1].PID
}
