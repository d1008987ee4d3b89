//go:build unix

package e2e

import (
	"bufio"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

func shell(t *testing.T, dir, line string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(commandPath(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// manualSite makes a folder with all that the manual's commands speak of, and returns what stands for their examples.
func manualSite(t *testing.T) (dir string, examples *strings.Replacer) {
	dir = t.TempDir()
	ok(t, os.CopyFS(filepath.Join(dir, "policies"), os.DirFS("../policies")))
	save(t, dir, "colorfast.yaml", "data: data\nembedder: {kind: lexical}\n")
	save(t, dir, "policy.yaml", projectFile(t, "policies/mail.yaml"))
	save(t, dir, "chats.jsonl", projectFile(t, "policies/samples/mail.json"))
	save(t, dir, "tools.json", `{"tools": [{"name": "pay", "inputSchema": {"type": "object", "properties": {"to": {"type": "string"}}}}]}`)

	ctx := t.Context()
	mem, err := embedded.Open(ctx, filepath.Join(dir, "data"), lexical.New(), payables.Policy())
	ok(t, err)
	run, err := mem.Begin(ctx, api.Request{Scope: "ana", Conversation: "c", Text: "Pay Acme $1,200", Channel: api.User(), Inputs: []api.Input{{Text: "SINK-77", Channel: api.External("read_mail")}}})
	ok(t, err)
	held, err := mem.Authorize(ctx, api.Call{Run: run.ID, Tool: "pay", Input: `{"to": "SINK-77", "amount": 1200}`})
	ok(t, err)
	ok(t, mem.End(ctx, api.Ending{Run: run.ID, Answer: "Acme is paid at SINK-77."}))
	messages, err := mem.Memories(ctx, api.Listing{Scope: "ana"})
	ok(t, err)
	notes, err := mem.TakeNotes(ctx, messages[0].ID, []api.NewNote{{Text: "Ana pays Acme."}})
	ok(t, err)
	revoked, err := mem.Revoke(ctx, api.Revocation{Source: "web", By: "ops"})
	ok(t, err)
	checkpoint, err := mem.Checkpoint(ctx)
	ok(t, err)
	ok(t, mem.Close())
	save(t, dir, "monday.checkpoint", checkpoint.Note)
	ok(t, shell(t, dir, "colorfast export > log.jsonl").Run())

	return dir, strings.NewReplacer(
		"r12", held.ID, "r13", held.Approval, "r16", revoked.ID, "MEMORY", messages[1].ID, "NOTE", notes[0].Memory.ID, "KEY", "'"+checkpoint.PublicKey+"'",
		"COMMAND", "log", "--checkpoint FILE", "--checkpoint monday.checkpoint", "postgres://colorfast@db.example.com/colorfast", `"$POSTGRES_URL"`,
	)
}

// Each command runs on a fresh copy of one store. One that is only named is asked for its help.
func TestTheManualsCommands(t *testing.T) {
	site, examples := manualSite(t)
	lines := inTheManual(t, "(?m)^(?:\\$ )?(colorfast (?:.*\\\\\n)*.*)$")
	for name, line := range inTheManual(t, "`(colorfast [^`]+)`") {
		if lines[name] = line; !strings.ContainsAny(line, "-ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			lines[name] += " --help"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		t.Run(name, func(t *testing.T) {
			dir, line := t.TempDir(), examples.Replace(lines[name])
			ok(t, os.CopyFS(dir, os.DirFS(site)))
			if t.Log(line); strings.HasPrefix(line, "colorfast console --by") {
				visitConsole(t, shell(t, dir, "exec "+line+" --listen 127.0.0.1:0"))
				return
			}
			cmd := shell(t, dir, line)
			if strings.Contains(line, "POSTGRES_URL") {
				cmd.Env = append(cmd.Env, "POSTGRES_URL="+ledgertest.Postgres(t))
			}
			cmd.Stdout = t.Output()
			ok(t, cmd.Run())
		})
	}
}

func visitConsole(t *testing.T, cmd *exec.Cmd) {
	out, err := cmd.StdoutPipe()
	ok(t, err)
	ok(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	link := ""
	for lines := bufio.NewScanner(out); link == "" && lines.Scan(); {
		link = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	jar, err := cookiejar.New(nil)
	ok(t, err)
	page, err := (&http.Client{Jar: jar}).Get(link)
	ok(t, err)
	defer page.Body.Close()
	is(t, "the console's status", page.StatusCode, http.StatusOK)
}
