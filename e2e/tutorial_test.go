package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The tutorial's files are saved and its commands run, in order. In what a command
// prints, "..." stands for any text, and a record's ID for the one that it really got.
func TestTheTutorial(t *testing.T) {
	dir, bin := hostModule(t), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/colorfast").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	id, ids, commands := regexp.MustCompile(`\br\d+\b`), map[string]string{}, 0
	blocks := regexp.MustCompile("(?s)Save this as `([\\w.]+)`:\n\n```\\w+\n(.*?)```|```console(\n.*?)\n```")
	for _, block := range blocks.FindAllStringSubmatch(projectFile(t, "docs/tutorial.md"), -1) {
		if block[1] != "" {
			save(t, dir, block[1], block[2])
		}
		for _, step := range strings.Split(block[3], "\n$ ")[1:] {
			line, want, _ := strings.Cut(step, "\n")
			cmd := exec.CommandContext(t.Context(), "sh", "-c", id.ReplaceAllStringFunc(line, func(shown string) string { return ids[shown] }))
			cmd.Dir, cmd.Stderr = dir, t.Output()
			cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			out, err := cmd.Output()
			t.Logf("$ %s\n%s", line, out)
			pattern := id.ReplaceAllString(strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*"), `(r\d+)`)
			got := regexp.MustCompile("(?s)^" + pattern + "\n$").FindStringSubmatch(string(out))
			if commands++; err != nil || got == nil {
				t.Fatalf("%v; want:\n%s", err, want)
			}
			for i, shown := range id.FindAllString(want, -1) {
				ids[shown] = cmp.Or(ids[shown], got[i+1])
			}
		}
	}
	if commands == 0 {
		t.Error("the tutorial has no commands")
	}
}
