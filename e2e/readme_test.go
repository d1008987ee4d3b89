package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmeProgramRunsInAnotherModule(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```.*?```text\n(.*?)```").FindStringSubmatch(read("README.md"))
	root, err := filepath.Abs("..")
	if blocks == nil || err != nil {
		t.Fatalf("no program with its output in the README: %v", err)
	}
	// The project's own requirements and sums keep the build off the network.
	const module = "github.com/colorfast/colorfast"
	goMod := strings.Replace(read("go.mod"), "module "+module, "module example.com/host", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + " => \"" + filepath.ToSlash(root) + "\"\n"
	dir := t.TempDir()
	for name, text := range map[string]string{"main.go": blocks[1], "go.mod": goMod, "go.sum": read("go.sum")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 { // the second run has the first in its memory
		cmd := exec.CommandContext(t.Context(), "go", "run", ".")
		cmd.Dir, cmd.Stderr = dir, t.Output()
		if out, err := cmd.Output(); err != nil || string(out) != blocks[2] {
			t.Fatalf("got %v and:\n%s\nwant:\n%s", err, out, blocks[2])
		}
	}
}
