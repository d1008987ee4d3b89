package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// patience is how long a call waits for another process.
const patience = 30 * time.Second

var errClosed = errors.New("it is closed")

// A conn is a connection that callers take turns on, with its prepared statements.
type conn struct {
	turn  chan struct{} // a lock that a context can stop waiting for
	db    *sqlite3.Conn // nil once closed
	stmts map[string]*sqlite3.Stmt
}

// connect opens the file, whose path is absolute. Its journal takes the file's permissions.
func connect(ctx context.Context, file string) (*conn, error) {
	query := url.Values{
		"modeof":  {file},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "synchronous(full)", "secure_delete(on)", "temp_store(memory)", "trusted_schema(off)"},
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"),
		RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20"), // SQLite does not read + as a space
	}
	db, err := sqlite3.OpenContext(ctx, uri.String())
	if err != nil {
		return nil, err
	}
	return &conn{turn: make(chan struct{}, 1), db: db, stmts: map[string]*sqlite3.Stmt{}}, nil
}

// use runs f with the connection to itself. The methods below are for f.
func (c *conn) use(ctx context.Context, f func(*conn) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.db == nil {
		return errClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	defer c.db.SetInterrupt(c.db.SetInterrupt(ctx))
	return f(c)
}

const (
	reading = "BEGIN"
	writing = "BEGIN IMMEDIATE"
)

// transact runs f in a transaction that starts as reading or writing.
func (c *conn) transact(begin string, f func() error) error {
	err := c.run(begin, nil)
	if err == nil {
		err = f()
	}
	// Neither ending is interrupted, so no lock outlives a cancelled call.
	defer c.db.SetInterrupt(c.db.SetInterrupt(context.Background()))
	if err == nil {
		err = c.run("COMMIT", nil)
	}
	if !c.db.GetAutocommit() {
		err = errors.Join(err, c.run("ROLLBACK", nil))
	}
	return err
}

// run runs a statement and calls row, if it is not nil, on each row.
func (c *conn) run(sql string, row func(*sqlite3.Stmt), args ...any) (err error) {
	s := c.stmts[sql]
	if s == nil {
		if s, _, err = c.db.Prepare(sql); err != nil {
			return err
		}
		c.stmts[sql] = s
	}
	for i, arg := range args {
		if err := bind(s, i+1, arg); err != nil {
			return err
		}
	}
	for s.Step() {
		if row != nil {
			row(s)
		}
	}
	err = s.Err()
	if reset := s.Reset(); err == nil {
		err = reset
	}
	return err
}

// integer runs a statement that returns one number.
func (c *conn) integer(sql string) (n int64, err error) {
	err = c.run(sql, func(s *sqlite3.Stmt) { n = s.ColumnInt64(0) })
	return n, err
}

func bind(s *sqlite3.Stmt, i int, arg any) error {
	switch v := arg.(type) {
	case string:
		return s.BindText(i, v)
	case []byte:
		return s.BindBlob(i, v)
	case bool:
		return s.BindBool(i, v)
	case int64:
		return s.BindInt64(i, v)
	}
	return fmt.Errorf("cannot bind a %T", arg)
}

func (c *conn) close() error {
	if c == nil {
		return nil
	}
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	var err error
	for _, s := range c.stmts {
		err = errors.Join(err, s.Close())
	}
	err = errors.Join(err, c.db.Close())
	c.db, c.stmts = nil, nil
	return err
}
