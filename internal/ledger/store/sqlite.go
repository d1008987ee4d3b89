package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/internal/sqlite"
)

func sqliteDialect(path string, create bool) (*dialect, error) {
	file, err := sqlite.Find(path, create)
	if err != nil {
		return nil, err
	}
	return &dialect{
		dial: func(ctx context.Context) (Conn, error) {
			c, err := file.Connect(ctx, nil)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return sqliteConn{c}, nil
		},
		logSchema: []string{
			`CREATE TABLE meta (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID`,
			`CREATE TABLE log (pos INTEGER PRIMARY KEY, body BLOB NOT NULL, private BLOB, hashes BLOB NOT NULL, mac BLOB NOT NULL) STRICT`,
		},
		lookupSchema: []string{
			`CREATE TABLE lookup (pos INTEGER PRIMARY KEY, page BLOB NOT NULL) STRICT`,
			`CREATE TABLE tip (pos INTEGER PRIMARY KEY, mark BLOB NOT NULL) STRICT`,
		},
		lock:        []Stmt{{SQL: string(sqlite.Writing)}},
		snapshot:    []Stmt{{SQL: string(sqlite.Reading)}},
		countTables: `SELECT count(*) FROM sqlite_schema`,
		inPositions: `IN (SELECT value FROM json_each($1))`,
		// OR FAIL spares an insert its statement journal: an error ends the transaction.
		insertRows: `INSERT OR FAIL INTO log VALUES ($1, $2, $3, $4, $5)`,
		putPages:   `INSERT OR REPLACE INTO lookup VALUES ($1, $2)`,
	}, nil
}

type sqliteConn struct{ db *sqlite.Conn }

func (c sqliteConn) scrub(ctx context.Context) error { return c.db.Scrub(ctx) }

func (c sqliteConn) lost() bool { return false }

func (c sqliteConn) close() { c.db.Close() }

func (c sqliteConn) Run(ctx context.Context, stmts ...Stmt) error {
	return c.db.Within(ctx, func() (err error) {
		for i := 0; err == nil && i < len(stmts); i++ {
			err = c.runOne(stmts[i])
		}
		return err
	})
}

func (c sqliteConn) runOne(s Stmt) error {
	if s.bulk {
		return c.db.RunColumns(s.SQL, s.args...)
	}
	args := make([]any, 0, 8)
	for _, arg := range s.args {
		args = append(args, listAsJSON(arg))
	}
	return c.db.RunWhile(s.SQL, func(r *sqlite.Row) bool { return s.each == nil || s.each(sqliteRow{r}) }, args...)
}

// listAsJSON returns any other argument as it is.
func listAsJSON(arg any) any {
	items, ok := arg.([]int64)
	if !ok {
		return arg
	}
	var list []byte
	for _, n := range items {
		list = append(strconv.AppendInt(list, n, 10), ',')
	}
	return "[" + strings.TrimSuffix(string(list), ",") + "]"
}

type sqliteRow struct{ *sqlite.Row }

func (r sqliteRow) int(i int) int64 { return r.ColumnInt64(i) }

func (r sqliteRow) blob(i int) []byte {
	b := r.ColumnRawBlob(i)
	if b == nil && !sqlite.IsNull(r.Row, i) {
		return []byte{}
	}
	return b
}
