// Bench times Colorfast through each of its interfaces, with every baseline in the
// same run, and prints a Markdown table. It is a module of its own, so that the
// peers it compares with stay out of the product's go.mod. See docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"sync"
)

type bench struct {
	ctx      context.Context
	dir      string
	random   *rand.Rand
	shrink   int
	qdrant   string
	rest     string
	postgres string
	binary   func() string
}

var groups = []struct {
	name string
	run  func(*bench)
}{
	{"decision", decisions}, {"action", actions}, {"writers", writers}, {"large", largeLedger},
	{"qdrant-search", qdrantSearch}, {"qdrant-add", qdrantAdd}, {"mem0", versusMem0}, {"embedded", embeddedSearch},
	{"plugin", pluginCalls}, {"turn", turns}, {"rules", rules}, {"growth", growth}, {"result", results},
	{"holds", heldCalls}, {"age", ageing},
}

func main() {
	if child() {
		return
	}
	b := &bench{ctx: context.Background()}
	only := flag.String("only", "", "run the groups that match this `regexp`: decision, action, writers, large, qdrant-search, qdrant-add, mem0, embedded, plugin, turn, rules, growth, result, holds, age")
	seed := flag.Uint64("seed", 1, "the seed of all inputs")
	profile := flag.String("cpuprofile", "", "write a CPU profile to `file`")
	flag.IntVar(&b.shrink, "shrink", 1, "divide every size and count by `n`, for a quick look")
	flag.StringVar(&b.dir, "dir", "", "keep the stores under `dir`, on the disk to be measured (default the temporary directory)")
	flag.StringVar(&b.qdrant, "qdrant", "", "Qdrant's gRPC `address`; its rows are skipped without one")
	flag.StringVar(&b.rest, "qdrant-rest", "localhost:6333", "the same server's REST `address`, for the stock store")
	flag.StringVar(&b.postgres, "postgres", "", "the `URL` of a PostgreSQL database to make a schema in; its row is skipped without one")
	flag.Parse()
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	b.run(must(regexp.Compile(*only)), *seed)
}

func (b *bench) run(only *regexp.Regexp, seed uint64) {
	b.dir = must(os.MkdirTemp(b.dir, "colorfast-bench"))
	defer os.RemoveAll(b.dir)
	b.binary = sync.OnceValue(func() string {
		path := filepath.Join(b.dir, "colorfast")
		build := exec.Command("go", "build", "-o", path, "./cmd/colorfast")
		build.Dir, build.Stderr = "../..", os.Stderr
		check(build.Run())
		return path
	})
	fmt.Printf("%s, %s/%s, %d cores, seed %d\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), seed)
	fmt.Println("| What | Colorfast | Beside | Ratio |\n|---|---|---|---|")
	for _, g := range groups {
		if only.MatchString(g.name) {
			b.random = rand.New(rand.NewPCG(seed, 0))
			g.run(b)
			runtime.GC()
		}
	}
}

// n scales a size.
func (b *bench) n(size int) int { return max(size/b.shrink, 1) }

func (b *bench) tempDir() string { return must(os.MkdirTemp(b.dir, "")) }

// check panics, so that deferred cleanups run. A benchmark that met an error has nothing to report.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// expect guards against timing the wrong thing.
func expect(ok bool, what string) {
	if !ok {
		log.Panic("expected ", what)
	}
}
