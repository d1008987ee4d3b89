// Package sqlite is the one way to open and use a SQLite file. Every connection is durable,
// zeroes what it deletes, and shares its file with other processes through a write-ahead log.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/colorfast/colorfast/internal/wait"
)

// ErrNotDatabase matches the error for a file that is not a SQLite database.
var ErrNotDatabase error = sqlite3.NOTADB

// A File is a database that exists.
type File struct {
	path string // absolute, with no links, so that all who share the file agree on its log's name
	mode fs.FileMode
}

// Find locates a database. If create is set it makes a missing one, and its directory,
// for the owner alone.
func Find(path string, create bool) (File, error) {
	if create {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), touch(path, 0o600)); err != nil {
			return File{}, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	if info.IsDir() {
		return File{}, fmt.Errorf("%s is a directory: name a file", path)
	}
	f := File{mode: info.Mode().Perm()}
	if create && info.Size() == 0 {
		f.mode = 0o600
		if err := os.Chmod(path, f.mode); err != nil {
			return File{}, err
		}
	}
	if f.path, err = filepath.Abs(path); err == nil {
		f.path, err = filepath.EvalSymlinks(f.path)
	}
	return f, err
}

// touch makes a file if there is none. It never opens one that exists: on some systems
// closing it would drop this process's locks.
func touch(path string, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

// On macOS a sync reaches the disk only with fullfsync.
const settings = `PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
	PRAGMA trusted_schema = OFF; PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 16777216`

// Connect opens a connection. If check is not nil it runs before anything is written,
// so that a file which it refuses is left as it was.
func (f File) Connect(ctx context.Context, check func(*Conn) error) (*Conn, error) {
	// The driver would make these two readable by all.
	beside := []string{f.path + "-wal", f.path + "-shm"}
	for _, name := range beside {
		if err := touch(name, f.mode); err != nil {
			return nil, err
		}
	}
	// A plain path, not a file: URL, which the driver misreads on Windows.
	db, err := sqlite3.OpenFlags(f.path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	c := &Conn{db, map[string]*sqlite3.Stmt{}}
	// Without stable plans, a query with a LIMIT is compiled again each time that it is bound.
	_, err = db.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	if err = errors.Join(err, db.BusyTimeout(wait.Patience)); err == nil {
		err = wait.While(ctx, time.Millisecond, lostRace, func() error {
			return c.Within(ctx, func() error { return c.setUp(check) })
		})
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	for _, name := range beside {
		// They may have been removed and made again meanwhile. This fails only
		// for the files of another user, who has done the same.
		_ = os.Chmod(name, f.mode)
	}
	return c, nil
}

func (c *Conn) setUp(check func(*Conn) error) error {
	if err := c.Script(settings); err != nil {
		return err
	}
	if check != nil {
		if err := check(c); err != nil {
			return err
		}
	}
	// Only a file with no tables yet can take this without being written anew.
	pages, err := c.Integer(`PRAGMA page_count`)
	if err == nil && pages == 0 {
		err = c.Script(`PRAGMA auto_vacuum = INCREMENTAL`)
	}
	if err != nil {
		return err
	}
	return c.Script(`PRAGMA journal_mode = WAL; SELECT 1 FROM sqlite_schema`)
}

func isBusy(err error) bool { return errors.Is(err, sqlite3.BUSY) }

// lostRace reports whether another process was setting up a new database too. SQLite does not
// wait then: it refuses one switch to WAL, and one removal of the WAL beside an empty file.
func lostRace(err error) bool { return isBusy(err) || errors.Is(err, sqlite3.IOERR_DELETE_NOENT) }

// CopyTo writes the database, as it stands at one moment, to a new file for the owner alone.
func (f File) CopyTo(ctx context.Context, path string) error {
	c, err := f.Connect(ctx, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	to, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer to.Close()
	if err := c.Within(ctx, func() error { return c.Run(`VACUUM INTO ?`, nil, path) }); err != nil {
		return err
	}
	return to.Sync()
}
