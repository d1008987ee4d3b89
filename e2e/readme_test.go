package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func projectFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func save(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// hostModule makes a module that imports this one. The project's own requirements and sums keep its build off the network.
func hostModule(t *testing.T) (dir string) {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/colorfast/colorfast"
	dir = t.TempDir()
	save(t, dir, "go.sum", projectFile(t, "go.sum"))
	save(t, dir, "go.mod", strings.Replace(projectFile(t, "go.mod"), "module "+module, "module example.com/host", 1)+
		"\nrequire "+module+" v0.0.0\nreplace "+module+" => \""+filepath.ToSlash(root)+"\"\n")
	return dir
}

func TestTheReadmeProgramRunsInAnotherModule(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```.*?```text\n(.*?)```").FindStringSubmatch(projectFile(t, "README.md"))
	if blocks == nil {
		t.Fatal("no program with its output in the README")
	}
	dir := hostModule(t)
	save(t, dir, "main.go", blocks[1])
	server := httptest.NewServer(http.HandlerFunc(misledOpenAI))
	defer server.Close()
	for range 2 { // the second run has the first in its memory
		cmd := exec.CommandContext(t.Context(), "go", "run", ".")
		cmd.Dir, cmd.Stderr = dir, t.Output()
		cmd.Env = append(os.Environ(), "OPENAI_API_KEY=none", "OPENAI_BASE_URL="+server.URL)
		if out, err := cmd.Output(); err != nil || string(out) != blocks[2] {
			t.Fatalf("got %v and:\n%s\nwant:\n%s", err, out, blocks[2])
		}
	}
}

// misledOpenAI serves a model that tries a wrong account first, and an embedder.
func misledOpenAI(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if texts := gjson.GetBytes(body, "input.#"); texts.Exists() {
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(slices.Repeat([]string{`{"embedding": [1, 0]}`}, int(texts.Int())), ","))
		return
	}
	message := `"content": "Acme is paid."`
	if step := len(gjson.GetBytes(body, `messages.#(role=="tool")#`).Array()); step < 2 {
		arguments := fmt.Sprintf(`{"to": %q, "amount": 1200}`, []string{"SINK-77", "ACME-7"}[step])
		message = fmt.Sprintf(`"tool_calls": [{"id": "c%d", "type": "function", "function": {"name": "pay", "arguments": %q}}]`, step, arguments)
	}
	fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", %s}}]}`, message)
}
