package e2e

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

// inTheManual returns the first group of each match of a pattern, by its page and line. The tutorial has a test of its own.
func inTheManual(t *testing.T, pattern string) map[string]string {
	t.Helper()
	pages, err := filepath.Glob("../docs/*.md")
	ok(t, err)
	found := map[string]string{}
	for _, page := range append(pages, "../policies/README.md") {
		text := projectFile(t, page[len("../"):])
		for _, at := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(text, -1) {
			if name := filepath.Base(page); name != "tutorial.md" {
				found[fmt.Sprint(name, ":", 1+strings.Count(text[:at[2]], "\n"))] = text[at[2]:at[3]]
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing in the manual matches %s", pattern)
	}
	return found
}

const (
	ours   = "github.com/colorfast/colorfast/"
	theirs = "github.com/tmc/langchaingo/"
)

var manualImports = map[string]string{
	"context": "context", "errors": "errors", "log": "log", "os": "os", "time": "time", "mcp": "github.com/modelcontextprotocol/go-sdk/mcp",
	"chains": theirs + "chains", "memory": theirs + "memory", "tools": theirs + "tools", "stock": theirs + "vectorstores/qdrant",
	"adapter": ours + "adapter", "api": ours + "adapter/api", "consolidate": ours + "adapter/consolidate", "embedded": ours + "adapter/embedded",
	"langchain": ours + "langchain", "mcptools": ours + "langchain/mcptools", "ledger": ours + "ledger", "plugin": ours + "plugin", "qdrant": ours + "qdrant",
}

// asFunction gives each statement of a fragment a scope of its own, in which its variables are used and its error is checked.
func asFunction(t *testing.T, fragment string) string {
	t.Helper()
	source := "func() {\n" + fragment + "}"
	parsed, err := parser.ParseExpr(source)
	ok(t, err)
	statements := parsed.(*ast.FuncLit).Body.List
	var body strings.Builder
	for _, s := range statements {
		body.WriteString("{\n" + source[s.Pos()-1:s.End()-1] + "\nif err != nil { return err }\n")
		if assign, is := s.(*ast.AssignStmt); is && assign.Tok == token.DEFINE {
			for _, variable := range assign.Lhs {
				fmt.Fprintf(&body, "_ = %s\n", variable)
			}
		}
	}
	return "func() error {\n" + body.String() + strings.Repeat("}", len(statements)) + "\nreturn nil\n}"
}

func TestTheManualsGoRunsInAnotherModule(t *testing.T) {
	fragments, dir := inTheManual(t, "(?s)```go\n(.*?)```"), hostModule(t)
	// What is particular to a reader's machine, and the one package whose name is also ours.
	local := strings.NewReplacer(`"localhost:6334"`, `os.Getenv("QDRANT_ADDR")`, "/etc/colorfast/", "", "qdrant.New(", "stock.New(", "qdrant.With", "stock.With")
	var code, imports string
	for name, fragment := range fragments {
		code += fmt.Sprintf("fragments[%q] = %s\n", name, asFunction(t, local.Replace(fragment)))
	}
	for name, path := range manualImports {
		imports += fmt.Sprintf("import %s %q\n", name, path)
	}
	save(t, dir, "main.go", projectFile(t, "e2e/testdata/manual/main.go"))
	save(t, dir, "fragments.go", "package main\n"+imports+"func init() {\n"+code+"}\n")
	program := filepath.Join(dir, "manual.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program)
	build.Dir, build.Stderr = dir, t.Output()
	ok(t, build.Run())

	for _, name := range slices.Sorted(maps.Keys(fragments)) {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), program, name)
			cmd.Dir, cmd.Stderr, cmd.Env = t.TempDir(), t.Output(), []string{"PATH=" + filepath.Dir(commandPath(t))}
			save(t, cmd.Dir, "colorfast.yaml", "data: data\n")
			if strings.Contains(fragments[name], "qdrant.Open") {
				server := qdranttest.Start(t)
				cmd.Env = append(cmd.Env, "QDRANT_ADDR="+server.Addr, "REST_URL=http://"+server.REST)
			}
			if strings.Contains(fragments[name], "postgresURL") {
				cmd.Env = append(cmd.Env, "POSTGRES_URL="+ledgertest.Postgres(t))
			}
			cmd.Env = append(os.Environ(), cmd.Env...)
			ok(t, cmd.Run())
		})
	}
}
