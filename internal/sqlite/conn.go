package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A Conn is a connection with its prepared statements, for one goroutine at a time.
type Conn struct {
	db       *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
}

// A Row is a row of a result. What its Raw methods return is valid until the next.
type Row = sqlite3.Stmt

// IsNull reports whether a column of the row is NULL.
func IsNull(r *Row, column int) bool { return r.ColumnType(column) == sqlite3.NULL }

// Close rolls back what was not committed, and closes the connection.
func (c *Conn) Close() (err error) {
	for _, s := range c.prepared {
		err = errors.Join(err, s.Close())
	}
	return errors.Join(err, c.db.Close())
}

// Within runs f, whose statements fail with ctx's error once it has ended.
func (c *Conn) Within(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer c.db.SetInterrupt(c.db.SetInterrupt(ctx))
	err := f()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// A Mode is the statement that begins a transaction.
type Mode string

// The modes.
const (
	Reading Mode = "BEGIN"           // sees one moment's state
	Writing Mode = "BEGIN IMMEDIATE" // shuts out every other writer
)

// Transact runs f in a transaction, and commits it unless f fails.
func (c *Conn) Transact(mode Mode, f func() error) error {
	err := c.Run(string(mode), nil)
	if err == nil {
		err = f()
	}
	// Neither ending is interrupted, so no lock outlives a cancelled call.
	defer c.db.SetInterrupt(c.db.SetInterrupt(context.Background()))
	if err == nil {
		err = c.Run("COMMIT", nil)
	}
	if !c.db.GetAutocommit() {
		err = errors.Join(err, c.Run("ROLLBACK", nil))
	}
	return err
}

// Script runs statements that have no arguments, and keeps none of them prepared.
func (c *Conn) Script(sql string) error { return c.db.Exec(sql) }

// Run runs a statement and calls each, if it is not nil, on every row. Parameters are
// written ? or $1, and arguments are string, []byte, bool, int64 or nil.
func (c *Conn) Run(sql string, each func(*Row), args ...any) error {
	return c.RunWhile(sql, func(r *Row) bool {
		if each != nil {
			each(r)
		}
		return true
	}, args...)
}

// RunWhile is Run that stops once each returns false.
func (c *Conn) RunWhile(sql string, each func(*Row) bool, args ...any) error {
	s, err := c.prepare(sql)
	for i := 0; err == nil && i < len(args); i++ {
		err = bind(s, i+1, args[i])
	}
	if err != nil {
		return err
	}
	for s.Step() && each(s) {
	}
	if err = s.Err(); err != nil {
		_ = s.Reset() // repeats the error
		return err
	}
	return s.Reset()
}

// Integer runs a statement that returns one number.
func (c *Conn) Integer(sql string, args ...any) (n int64, err error) {
	err = c.Run(sql, func(r *Row) { n = r.ColumnInt64(0) }, args...)
	return n, err
}

// RunColumns runs a statement for each row of some columns of equal length, which are []int64
// or [][]byte with nil for NULL. One that ends in its VALUES takes several rows at a time.
func (c *Conn) RunColumns(sql string, columns ...any) error {
	rows, row := 0, 0
	switch first := columns[0].(type) {
	case []int64:
		rows = len(first)
	case [][]byte:
		rows = len(first)
	}
	for _, step := range [...]int{16, 4, 1} {
		text := sql
		if rows-row < step || step > 1 && !strings.Contains(sql, " VALUES ") {
			continue
		} else if step > 1 {
			text += strings.Repeat(", (?"+strings.Repeat(",?", len(columns)-1)+")", step-1)
		}
		s, err := c.prepare(text)
		for ; err == nil && rows-row >= step; row += step {
			for n := 0; err == nil && n < step*len(columns); n++ {
				err = bindCell(s, n+1, columns[n%len(columns)], row+n/len(columns))
			}
			if err == nil {
				err = s.Exec()
			}
		}
		if err != nil {
			return err
		}
		if err := s.ClearBindings(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) prepare(sql string) (s *sqlite3.Stmt, err error) {
	if s = c.prepared[sql]; s == nil {
		// SQLite numbers $n in order of appearance, and ?n by n.
		if s, _, err = c.db.PrepareFlags(numbered.Replace(sql), sqlite3.PREPARE_PERSISTENT); err == nil {
			c.prepared[sql] = s
		}
	}
	return s, err
}

var numbered = strings.NewReplacer("$1", "?1", "$2", "?2", "$3", "?3", "$4", "?4", "$5", "?5", "$6", "?6", "$7", "?7", "$8", "?8", "$9", "?9")

func bind(s *sqlite3.Stmt, i int, arg any) error {
	switch arg := arg.(type) {
	case nil:
		return s.BindNull(i)
	case string:
		return s.BindText(i, arg)
	case []byte:
		return s.BindBlob(i, arg)
	case bool:
		return s.BindBool(i, arg)
	case int64:
		return s.BindInt64(i, arg)
	}
	return fmt.Errorf("cannot bind a %T", arg)
}

func bindCell(s *sqlite3.Stmt, i int, column any, row int) error {
	if numbers, ok := column.([]int64); ok {
		return s.BindInt64(i, numbers[row])
	}
	if blob := column.([][]byte)[row]; blob != nil {
		return s.BindBlob(i, blob)
	}
	return s.BindNull(i)
}
