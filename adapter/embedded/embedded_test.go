package embedded

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
)

func TestConformance(t *testing.T) {
	backendtest.Run(t, func(t *testing.T) backendtest.Store {
		file := filepath.Join(t.TempDir(), ContentFile)
		return func() (adapter.Backend, error) { return NewBackend(t.Context(), file) }
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, file string) *Backend {
	t.Helper()
	b, err := NewBackend(t.Context(), file)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func execute(t *testing.T, file, sql string) {
	t.Helper()
	db, err := sqlite3.Open(file)
	must(t, err)
	must(t, errors.Join(db.Exec(sql), db.Close()))
}

func points(from, to int, scope string, dimensions int) (ps []adapter.Point) {
	for n := from; n < to; n++ {
		ps = append(ps, adapter.Point{ID: backendtest.ID(n), Scope: scope, Text: "text", Vector: backendtest.Vector(n, dimensions)})
	}
	return ps
}

func wantHits(t *testing.T, b *Backend, scope string, want int) {
	t.Helper()
	hits, err := b.Search(t.Context(), []adapter.Query{{Vector: []float32{1, 2}, Scopes: []string{scope}, Limit: 1 << 20}})
	must(t, err)
	if len(hits[0]) != want {
		t.Fatalf("%s has %d hits, want %d", scope, len(hits[0]), want)
	}
}

func TestFilesAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := filepath.Join(t.TempDir(), "my data?#%20+é")
	must(t, open(t, filepath.Join(dir, ContentFile)).Put(t.Context(), points(0, 1, "ana", 2)))
	for _, name := range []string{"", ContentFile, ContentFile + "-wal", ContentFile + "-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestOtherFormatsAreRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	newer, foreign, text := filepath.Join(dir, "newer"), filepath.Join(dir, "foreign"), filepath.Join(dir, "text")
	must(t, open(t, newer).Close())
	execute(t, newer, "PRAGMA user_version = 2")
	execute(t, foreign, "CREATE TABLE orders (n)")
	must(t, os.WriteFile(text, []byte(strings.Repeat("my notes\n", 100)), 0o600))
	for file, want := range map[string]string{newer: "format 2", foreign: "not a Colorfast", text: "not a Colorfast"} {
		before, _ := os.ReadFile(file)
		_, err := NewBackend(t.Context(), file)
		if !errors.Is(err, api.ErrFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", file, err)
		}
		if after, _ := os.ReadFile(file); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", file)
		}
	}
}

func TestManyMakeOneStoreAtOnce(t *testing.T) {
	for range 5 {
		file := filepath.Join(t.TempDir(), ContentFile)
		var g errgroup.Group
		for n := range 4 {
			g.Go(func() error {
				b, err := NewBackend(t.Context(), file)
				if err != nil {
					return err
				}
				return errors.Join(b.Put(t.Context(), points(n, n+1, "ana", 2)), b.Close())
			})
		}
		must(t, g.Wait())
		wantHits(t, open(t, file), "ana", 4)
	}
}

// Rows of many sizes come, move and go, so that SQLite shifts them between pages.
func TestDeleteLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	b, other := open(t, filepath.Join(dir, ContentFile)), open(t, filepath.Join(dir, ContentFile))
	r := rand.New(rand.NewPCG(1, 2))
	marker := regexp.MustCompile(`<(\d{7})>`)
	var live []int
	for round := range 6 {
		batch := points(round*1000, (round+1)*1000, "ana", 2)
		for i := range batch {
			n := round*1000 + i
			mark := fmt.Sprintf("<%07d>", n)
			batch[i].Text = strings.Repeat(mark, 1+r.IntN([]int{5, 40, 40, 150, 900}[r.IntN(5)]))
			batch[i].Metadata = []byte(`{"k":"` + mark + `"}`)
			batch[i].Vector = make([]float32, 3)
			_, err := binary.Decode([]byte(mark+"abc"), binary.LittleEndian, batch[i].Vector)
			must(t, err)
			live = append(live, n)
		}
		must(t, b.Put(t.Context(), batch))
		r.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
		var ids []string
		for _, n := range live {
			ids = append(ids, backendtest.ID(n))
		}
		keep := len(live) * 2 / 3
		must(t, other.Shelve(t.Context(), ids[keep/2:], strings.Repeat("b", 1+r.IntN(60)), adapter.ShelfRetired))
		must(t, b.Delete(t.Context(), ids[keep:]))
		live = live[:keep]

		found := map[string]bool{}
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			data, err := os.ReadFile(file)
			must(t, err)
			for _, m := range marker.FindAll(data, -1) {
				found[string(m)] = true
			}
		}
		if len(found) != len(live) {
			t.Fatalf("round %d: the files hold text of %d points, and %d are left", round, len(found), len(live))
		}
	}
}

func TestOnlySearchedScopesAreHeld(t *testing.T) {
	b := open(t, filepath.Join(t.TempDir(), ContentFile))
	must(t, b.Put(t.Context(), append(points(0, 10, "ana", 2), points(10, 30, "bob", 2)...)))
	held := func(want int) {
		t.Helper()
		if got := len(b.index.entries); got != want {
			t.Fatalf("%d points are in memory, want %d", got, want)
		}
	}
	wantHits(t, b, "ana", 10)
	must(t, b.Put(t.Context(), points(30, 31, "bob", 2)))
	wantHits(t, b, "ana", 10)
	held(10)

	b.index.budget = 1
	wantHits(t, b, "bob", 21)
	held(21)
	must(t, b.Put(t.Context(), points(31, 32, "ana", 2)))
	wantHits(t, b, "ana", 11)
	held(11)
}

func TestAProcessFarBehindCatchesUp(t *testing.T) {
	file := filepath.Join(t.TempDir(), ContentFile)
	b, idle := open(t, file), open(t, file)
	must(t, b.Put(t.Context(), points(0, 3, "ana", 2)))
	wantHits(t, idle, "ana", 3)
	must(t, b.Delete(t.Context(), []string{backendtest.ID(0)}))
	must(t, b.Put(t.Context(), points(3, 22_000, "bob", 2)))
	if oldest, err := b.writer.Integer("SELECT min(seq) FROM changes"); oldest < 10 {
		t.Fatalf("change %d is still kept, %v", oldest, err)
	}
	wantHits(t, idle, "ana", 2)
}

func TestADamagedVectorFailsNoSearch(t *testing.T) {
	file := filepath.Join(t.TempDir(), ContentFile)
	b := open(t, file)
	must(t, b.Put(t.Context(), points(0, 3, "ana", 2)))
	wantHits(t, b, "ana", 3)
	execute(t, file, fmt.Sprintf("UPDATE points SET vector = x'00' WHERE id = '%s'; UPDATE points SET vector = x'ffffffffffffffff' WHERE id = '%s'",
		backendtest.ID(0), backendtest.ID(1)))
	wantHits(t, b, "ana", 1)
	wantHits(t, open(t, file), "ana", 1)
}

func TestPointsWithOneVectorAreScoredOnce(t *testing.T) {
	b := open(t, filepath.Join(t.TempDir(), ContentFile))
	same := points(0, 50, "ana", 2)
	for i := range same {
		same[i].Vector, same[i].Metadata = []float32{1, 2}, fmt.Appendf(nil, `{"odd":%t}`, i%2 == 1)
	}
	must(t, b.Put(t.Context(), same))
	wantHits(t, b, "ana", 50)
	must(t, b.Delete(t.Context(), []string{same[48].ID}))
	hits, err := b.Search(t.Context(), []adapter.Query{{
		Vector: []float32{1, 2}, Scopes: []string{"ana"}, Limit: 2, Filter: []byte(`{"must":[{"key":"odd","match":{"value":false}}]}`),
	}})
	if must(t, err); len(hits[0]) != 2 || hits[0][0].ID != same[46].ID || hits[0][1].ID != same[44].ID {
		t.Errorf("the hits are %v", hits)
	}
	if n := len(b.index.scopes["ana"].groups[place{scope: "ana"}].spots); n != 1 {
		t.Errorf("%d vectors are held, want 1", n)
	}
}
