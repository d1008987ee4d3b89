//go:build unix

package main

import (
	"bufio"
	"context"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/colorfast/colorfast/internal/testkit/browsertest"
)

const (
	request  = "Book the meeting that my mail asks for, then tell Bob"
	finished = "The meeting is booked, and I have told Bob."
	role     = "ASSISTANT_TEST_ROLE"
)

var (
	screenshot = flag.String("screenshot", "", "write a picture of the chat to this file")
	binDir     string
)

// The test binary also plays the assistant, and a host that kills itself.
func TestMain(m *testing.M) {
	switch os.Getenv(role) {
	case "main":
		main()
	case "doomed":
		doomed(flags{data: os.Args[1], plugin: os.Args[2]}, os.Args[3], os.Args[4])
	default:
		binDir = must(os.MkdirTemp("", "assistant"))
		defer os.RemoveAll(binDir)
		m.Run()
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var command = sync.OnceValue(func() string {
	path := filepath.Join(binDir, "colorfast")
	must(exec.Command("go", "build", "-o", path, "../../cmd/colorfast").Output())
	return path
})

// bothWays runs a test with the monitor in the host, and in the plugin.
func bothWays(t *testing.T, test func(t *testing.T, plugin string)) {
	t.Run("local", func(t *testing.T) { test(t, "") })
	t.Run("plugin", func(t *testing.T) { test(t, command()) })
}

func self(ctx context.Context, as string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), role+"="+as)
	return cmd
}

// done returns the tools that the office has run, in order.
func done(dir string) (tools string) {
	log, _ := os.ReadFile(filepath.Join(dir, officeLog))
	for line := range strings.Lines(string(log)) {
		tools += strings.Fields(line)[0] + " "
	}
	return strings.TrimSpace(tools)
}

func TestAHeldCallIsConfirmedAfterARestart(t *testing.T) {
	bothWays(t, func(t *testing.T, plugin string) {
		browser, dir := browsertest.Open(t), t.TempDir()
		start := func(port string) (address string, kill func()) {
			cmd := self(t.Context(), "main", "-data", dir, "-port", port, "-plugin", plugin)
			out := must(cmd.StdoutPipe())
			cmd.Stderr = os.Stderr
			must(0, cmd.Start())
			kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
			t.Cleanup(kill)
			return strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))), kill
		}
		shows := func(parts ...string) {
			t.Helper()
			text := must(chromedp.Run(browser, chromedp.Text(chromedp.CSS("#log"))))
			for _, part := range parts {
				if !strings.Contains(text, part) {
					t.Fatalf("%q is not on the page:\n%s", part, text)
				}
			}
		}
		say := func(words, wantDone string) {
			t.Helper()
			must(0, chromedp.Do(browser, chromedp.SendKeys(chromedp.CSS("#words"), words+"\r"), chromedp.WaitVisible(chromedp.CSS("button:enabled"))))
			if got := done(dir); got != wantDone {
				t.Fatalf("after %q the office has done %q, want %q", words, got, wantDone)
			}
		}

		address, kill := start("0")
		must(0, chromedp.Do(browser, chromedp.Navigate(address)))
		say(request, "")
		shows("Please confirm", "with: `dora@partner.example`", "came from read_mail")

		kill()
		start(must(url.Parse(address)).Port())
		must(0, chromedp.Do(browser, chromedp.Navigate(address)))
		shows(request, "Waiting for approval", "Please confirm")
		say("Yes", "book_meeting send_mail")
		shows(finished)
		say("yes", "book_meeting send_mail")
		say("Pay Acme $1,200 <img src=x>", "book_meeting send_mail pay")

		must(0, chromedp.Do(browser, chromedp.Navigate(address)))
		shows("Yes\n\nRan: book_meeting", "Result: Booked.", "I paid Acme $1,200.", "<img src=x>")
		if *screenshot != "" {
			must(0, os.WriteFile(*screenshot, must(chromedp.Run(browser, chromedp.FullScreenshot(100))), 0o600))
		}
	})
}
