package embedded

import (
	"context"
	"errors"

	"github.com/colorfast/colorfast/internal/sqlite"
)

var errClosed = errors.New("it is closed")

// A conn is a connection that callers take turns on.
type conn struct {
	*sqlite.Conn               // nil once closed
	turn         chan struct{} // a lock that a context can stop waiting for
}

// connect opens a file that is empty or in this package's format.
func connect(ctx context.Context, file sqlite.File) (*conn, error) {
	c, err := file.Connect(ctx, func(c *sqlite.Conn) error {
		_, err := checkFormat(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &conn{c, make(chan struct{}, 1)}, nil
}

// use runs f with the connection to itself.
func (c *conn) use(ctx context.Context, f func(*conn) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.run(ctx, f)
}

func (c *conn) run(ctx context.Context, f func(*conn) error) error {
	if c.Conn == nil {
		return errClosed
	}
	return c.Within(ctx, func() error { return f(c) })
}

// useOr is use that takes another connection rather than wait.
func (c *conn) useOr(ctx context.Context, other *conn, f func(*conn) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
		return c.run(ctx, f)
	default:
		return other.use(ctx, f)
	}
}

func (c *conn) close() (err error) {
	if c == nil {
		return nil
	}
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.Conn != nil {
		err, c.Conn = c.Close(), nil
	}
	return err
}
