//go:build unix

package plugin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/colorfast/colorfast"

func output(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func TestAHostLinksNoDriver(t *testing.T) {
	drivers := regexp.MustCompile(`(?m)^(database/sql|.*(sqlite|pgx|qdrant|colorfast/ledger).*)$`)
	if found := drivers.FindAllString(output(t, ".", "go", "list", "-deps", "./testdata/host"), -1); len(found) > 0 {
		t.Errorf("a host links %v", found)
	}
	if !drivers.MatchString(output(t, ".", "go", "list", "-deps", "../cmd/colorfast")) {
		t.Error("the pattern does not find the command's own drivers")
	}
	for dep := range strings.FieldsSeq(output(t, ".", "go", "list", "-deps", ".")) {
		own, ours := strings.CutPrefix(dep, module+"/")
		top, _, _ := strings.Cut(own, "/")
		if ours && own != "adapter/api" && !slices.Contains([]string{"internal/prose", "internal/glyph", "internal/embedding", "internal/metrics"}, own) && !slices.Contains([]string{"plugin", "gate", "provenance"}, top) {
			t.Errorf("package plugin imports %s", own)
		}
	}
}

func TestAHostInAnotherModule(t *testing.T) {
	c := realConfig(t, mail)
	dir := filepath.Dir(c.ConfigFile)
	root, err := filepath.Abs("..")
	check(t, err)
	check(t, os.CopyFS(dir, os.DirFS("testdata/host")))
	// Starting from our own requirements keeps the build off the network.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		check(t, err)
		write(t, filepath.Join(dir, name), string(text))
	}
	output(t, dir, "go", "mod", "edit", "-module=example.com/host", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	output(t, dir, "go", "build", "-o", "host", ".")

	t.Setenv("PATH", filepath.Dir(c.Path))
	if got, want := output(t, dir, "./host"), "user user-history\nassistant agent\n"; got != want {
		t.Errorf("the host printed %q, want %q", got, want)
	}
}
