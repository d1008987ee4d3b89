// Package embedded keeps memories in a SQLite file and searches them exactly, by
// cosine similarity. It needs no server, and the processes of one machine can share it.
//
// The file is in format 1, which is its user_version. The table points has a row
// for each point, with the vector as little-endian float32s.
package embedded

import (
	"context"
	"errors"
	"fmt"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/sqlite"
)

// The files that Open keeps in its directory.
const (
	LedgerFile  = "ledger.db"
	ContentFile = "content.db"
)

// A Backend is an adapter.Backend on one file.
type Backend struct {
	file string
	// A read does not wait for a write to reach the disk, nor a search for a listing.
	writer, reader, follower *conn
	index                    *index
}

var _ adapter.Backend = (*Backend)(nil)

// NewBackend opens a file, and makes it and its directory if they are absent.
func NewBackend(ctx context.Context, file string) (*Backend, error) {
	b := &Backend{file: file, index: newIndex()}
	if err := b.open(ctx); err != nil {
		return nil, errors.Join(b.explain(ctx, err), b.Close())
	}
	return b, nil
}

func (b *Backend) open(ctx context.Context) error {
	file, err := sqlite.Find(b.file, true)
	if err != nil {
		return err
	}
	if b.writer, err = connect(ctx, file); err != nil {
		return err
	}
	if err := b.writer.use(ctx, (*conn).setUp); err != nil {
		return err
	}
	if b.reader, err = connect(ctx, file); err != nil {
		return err
	}
	b.follower, err = connect(ctx, file)
	return err
}

// Close waits for calls in progress. Later calls fail with api.ErrUnavailable.
func (b *Backend) Close() error {
	return errors.Join(b.follower.close(), b.reader.close(), b.writer.close())
}

// explain names the file, and makes err one of package api's.
func (b *Backend) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, sqlite.ErrNotDatabase):
		return fmt.Errorf("%w: %s is not a Colorfast content store; move it, or use another directory", api.ErrFormat, b.file)
	case errors.Is(err, api.ErrFormat), errors.Is(err, api.ErrDimensions):
		return fmt.Errorf("store %s: %w", b.file, err)
	}
	return fmt.Errorf("store %s %w: %w", b.file, api.ErrUnavailable, err)
}

// transact runs f in a transaction on c.
func (b *Backend) transact(ctx context.Context, c *conn, mode sqlite.Mode, f func(*conn) error) error {
	return b.explain(ctx, c.use(ctx, func(c *conn) error {
		return c.Transact(mode, func() error { return f(c) })
	}))
}
