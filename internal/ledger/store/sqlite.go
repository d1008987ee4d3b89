package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

func sqlite(path string, create bool) (*dialect, error) {
	path, mode, err := findFile(path, create)
	if err != nil {
		return nil, err
	}
	return &dialect{
		dial:  func(ctx context.Context) (conn, error) { return dialSQLite(ctx, path, mode) },
		scrub: scrubSQLite,
		schema: []stmt{
			{sql: `CREATE TABLE meta (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID`},
			{sql: `CREATE TABLE log (pos INTEGER PRIMARY KEY, body BLOB NOT NULL, private BLOB, hashes BLOB NOT NULL, mac BLOB NOT NULL) STRICT`},
			{sql: `CREATE TABLE lookup (key BLOB, pos INTEGER, PRIMARY KEY (key, pos)) STRICT, WITHOUT ROWID`},
		},
		lock:        []stmt{{sql: `BEGIN IMMEDIATE`}},
		snapshot:    []stmt{{sql: `BEGIN`}},
		countTables: `SELECT count(*) FROM sqlite_schema`,
		inPositions: `IN (SELECT value FROM json_each($1))`,
		inKeys:      `IN (SELECT unhex(value) FROM json_each($1))`,
		insertRows:  `INSERT OR FAIL INTO log VALUES ($1, $2, $3, $4, $5)`,
		insertLink:  `INSERT OR FAIL INTO lookup VALUES ($1, $2)`,
		deleteLink:  `DELETE FROM lookup WHERE key = $1 AND pos = $2`,
	}, nil
}

// findFile returns the database's real path and its permissions. A new one is its owner's alone.
func findFile(path string, create bool) (string, fs.FileMode, error) {
	if create {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), touch(path, 0o600)); err != nil {
			return "", 0, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if info.IsDir() {
		return "", 0, fmt.Errorf("%s is a directory: name the ledger's file", path)
	}
	mode := info.Mode().Perm()
	if create && info.Size() == 0 {
		mode = 0o600
		if err := os.Chmod(path, mode); err != nil {
			return "", 0, err
		}
	}
	if path, err = filepath.Abs(path); err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return path, mode, err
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

type sqliteConn struct {
	db       *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
}

func isBusy(err error) bool { return errors.Is(err, sqlite3.BUSY) }

// lostRace reports whether another process was setting up a new database too. SQLite does not
// wait then: it refuses one switch to WAL, and one removal of the WAL beside an empty file.
func lostRace(err error) bool { return isBusy(err) || errors.Is(err, sqlite3.IOERR_DELETE_NOENT) }

func dialSQLite(ctx context.Context, path string, mode fs.FileMode) (conn, error) {
	// The driver would make these two readable by all.
	beside := []string{path + "-wal", path + "-shm"}
	for _, name := range beside {
		if err := touch(name, mode); err != nil {
			return nil, err
		}
	}
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	db.SetInterrupt(ctx)
	// Without stable plans, a query with a LIMIT is compiled again each time that it is bound.
	_, err = db.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	if err = errors.Join(err, db.BusyTimeout(Patience)); err == nil {
		err = persist(ctx, time.Millisecond, lostRace, func() error {
			return db.Exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
				PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF;
				PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 67108864; SELECT 1 FROM sqlite_schema`)
		})
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range beside {
		// They may have been removed and made again meanwhile. This fails only
		// for the files of another user, who has done the same.
		_ = os.Chmod(name, mode)
	}
	return &sqliteConn{db, map[string]*sqlite3.Stmt{}}, nil
}

// scrubSQLite empties the write-ahead log. secure_delete has already zeroed the pages.
// Writers wait while it waits for readers, so it tries in short spells.
func scrubSQLite(ctx context.Context, c conn) error {
	db := c.(*sqliteConn).db
	if err := db.BusyTimeout(100 * time.Millisecond); err != nil {
		return err
	}
	return persist(ctx, 100*time.Millisecond, isBusy, func() error {
		_, _, err := db.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
		return err
	})
}

func (c *sqliteConn) lost() bool { return false }

func (c *sqliteConn) close() {
	c.db.SetInterrupt(context.Background())
	for _, s := range c.prepared {
		s.Close()
	}
	c.db.Close()
}

func (c *sqliteConn) run(ctx context.Context, stmts ...stmt) error {
	c.db.SetInterrupt(ctx)
	defer c.db.SetInterrupt(context.Background())
	for _, s := range stmts {
		if err := c.runOne(s); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return err
		}
	}
	return nil
}

func (c *sqliteConn) prepare(sql string) (p *sqlite3.Stmt, err error) {
	if p = c.prepared[sql]; p == nil {
		if p, _, err = c.db.PrepareFlags(strings.ReplaceAll(sql, "$", "?"), sqlite3.PREPARE_PERSISTENT); err == nil {
			c.prepared[sql] = p
		}
	}
	return p, err
}

func (c *sqliteConn) runOne(s stmt) error {
	if s.bulk {
		return c.runBulk(s.sql, s.args)
	}
	p, err := c.prepare(s.sql)
	if err != nil {
		return err
	}
	for i, arg := range s.args {
		if err := bind(p, i+1, arg); err != nil {
			return err
		}
	}
	for p.Step() && (s.each == nil || s.each(sqliteRow{p})) {
	}
	if err = p.Err(); err != nil {
		_ = p.Reset() // repeats the error
		return err
	}
	return p.Reset()
}

// runBulk runs sql for each row of the columns, one of which holds the positions.
// An insert takes several rows at a time. OR FAIL spares it a statement journal: an error ends the transaction.
func (c *sqliteConn) runBulk(sql string, cols []any) error {
	rows, row := 0, 0
	for _, col := range cols {
		if positions, ok := col.([]int64); ok {
			rows = len(positions)
		}
	}
	for _, step := range [...]int{16, 4, 1} {
		text := sql
		if rows-row < step || step > 1 && !strings.HasPrefix(sql, "INSERT") {
			continue
		} else if step > 1 {
			text += strings.Repeat(", (?"+strings.Repeat(",?", len(cols)-1)+")", step-1)
		}
		p, err := c.prepare(text)
		for ; err == nil && rows-row >= step; row += step {
			for n := 0; err == nil && n < step*len(cols); n++ {
				err = bindCell(p, n+1, cols[n%len(cols)], row+n/len(cols))
			}
			if err == nil {
				err = p.Exec()
			}
		}
		if err != nil {
			return err
		}
		if err := p.ClearBindings(); err != nil {
			return err
		}
	}
	return nil
}

func bindCell(p *sqlite3.Stmt, i int, col any, row int) error {
	if positions, ok := col.([]int64); ok {
		return p.BindInt64(i, positions[row])
	}
	if blob := col.([][]byte)[row]; blob != nil {
		return p.BindBlob(i, blob)
	}
	return p.BindNull(i)
}

// bind binds one argument, a list as JSON.
func bind(p *sqlite3.Stmt, i int, arg any) error {
	var list []byte
	switch arg := arg.(type) {
	case int64:
		return p.BindInt64(i, arg)
	case string:
		return p.BindText(i, arg)
	case []byte:
		return p.BindBlob(i, arg)
	case []int64:
		for _, n := range arg {
			list = append(strconv.AppendInt(list, n, 10), ',')
		}
	case [][]byte:
		for _, b := range arg {
			list = fmt.Appendf(list, `"%x",`, b)
		}
	}
	return p.BindText(i, "["+strings.TrimSuffix(string(list), ",")+"]")
}

type sqliteRow struct{ *sqlite3.Stmt }

func (r sqliteRow) int(i int) int64 { return r.ColumnInt64(i) }

func (r sqliteRow) blob(i int) []byte {
	b := r.ColumnRawBlob(i)
	if b == nil && r.ColumnType(i) != sqlite3.NULL {
		return []byte{}
	}
	return b
}
