package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, path string) *Conn {
	t.Helper()
	f, err := Find(path, true)
	must(t, err)
	c, err := f.Connect(t.Context(), nil)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func TestConnectionsAreDurableAndZeroWhatTheyDelete(t *testing.T) {
	c := connect(t, filepath.Join(t.TempDir(), "db"))
	for pragma, want := range map[string]int64{"synchronous": 2, "fullfsync": 1, "secure_delete": 1, "trusted_schema": 0} {
		if got, err := c.Integer("PRAGMA " + pragma); err != nil || got != want {
			t.Errorf("%s = %d, %v; want %d", pragma, got, err, want)
		}
	}
}

func TestAPathIsNeverReadAsAURL(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my data#%20+é", "db")
	must(t, connect(t, path).Script("CREATE TABLE t (n)"))
	if info, err := os.Stat(path + "-wal"); err != nil || info.Size() == 0 {
		t.Errorf("the table was not written beside %s: %v", path, err)
	}
}

func TestManyOpenANewFileAtOnce(t *testing.T) {
	for range 10 {
		path := filepath.Join(t.TempDir(), "db")
		var g errgroup.Group
		for range 4 {
			g.Go(func() error {
				f, err := Find(path, true)
				if err != nil {
					return err
				}
				c, err := f.Connect(t.Context(), func(c *Conn) error { return c.Run("SELECT 1 FROM sqlite_schema", nil) })
				if err != nil {
					return err
				}
				return errors.Join(c.Script("CREATE TABLE IF NOT EXISTS t (n)"), c.Close())
			})
		}
		must(t, g.Wait())
	}
}

func TestACancelledTransactionKeepsNothingAndFreesTheLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	c, other := connect(t, path), connect(t, path)
	must(t, c.Script("CREATE TABLE t (n)"))
	ctx, cancel := context.WithCancel(t.Context())
	err := c.Within(ctx, func() error {
		return c.Transact(Writing, func() error {
			must(t, c.RunColumns("INSERT INTO t VALUES ($1)", make([]int64, 23)))
			cancel()
			return c.Run("SELECT * FROM t", nil)
		})
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	must(t, other.RunColumns("INSERT INTO t VALUES ($1)", make([]int64, 22)))
	if n, err := c.Integer("SELECT count(*) FROM t"); n != 22 {
		t.Errorf("%d rows, %v; want 22", n, err)
	}
}

func TestScrubShrinksNewFilesAndOldOnes(t *testing.T) {
	for _, setUp := range []string{"", "PRAGMA auto_vacuum = NONE; VACUUM;"} {
		path := filepath.Join(t.TempDir(), "db")
		c := connect(t, path)
		must(t, c.Script(setUp+"CREATE TABLE t (b); INSERT INTO t VALUES (zeroblob(5000000)), ('kept'); DELETE FROM t WHERE b != 'kept'"))
		must(t, c.Scrub(t.Context()))
		info, err := os.Stat(path)
		must(t, err)
		if rows, _ := c.Integer("SELECT count(*) FROM t"); rows != 1 || info.Size() > 64<<10 {
			t.Errorf("after %q: %d rows in %d bytes", setUp, rows, info.Size())
		}
	}
}
