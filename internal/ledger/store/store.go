// Package store keeps a ledger's rows in SQLite or PostgreSQL. It knows nothing
// of what they mean and checks nothing: whatever it returns is unauthenticated.
package store

import (
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/jackc/puddle/v2"
)

var errClosed = errors.New("the ledger is closed")

// A Conn is one connection, used by one goroutine at a time.
type Conn interface {
	// Run runs the statements in order and stops at the first error.
	Run(ctx context.Context, stmts ...Stmt) error
	// lost reports whether the other end has gone away, or is no longer the one to use.
	lost() bool
	// scrub removes from the files what has been deleted from the tables.
	scrub(context.Context) error
	close()
}

// A Stmt is a statement with its arguments.
type Stmt struct {
	SQL  string
	args []any              // int64, string, []byte, []int64, or in bulk [][]byte
	bulk bool               // the arguments are columns of equal length
	each func(columns) bool // gets each row until it returns false

	ifNoRow error // on PostgreSQL, the error for an empty result
}

// columns is a row of a result. Its blobs are valid until the next row.
type columns interface {
	int(i int) int64
	blob(i int) []byte // nil only for NULL
}

// A dialect is all that differs between the databases.
type dialect struct {
	dial     func(context.Context) (Conn, error)
	lock     []Stmt // begins a transaction that excludes every other writer
	snapshot []Stmt // begins a transaction that reads one moment's state
	patient  []Stmt // lets the current transaction stand idle

	logSchema, lookupSchema []string // the tables that format 1 had too, and the rest

	countTables          string
	inPositions          string // membership in the list $1
	insertRows, putPages string
}

// Wrap, unless it is nil, stands between a database and each of its connections. Only test code sets it.
var Wrap func(url string, c Conn) Conn

// A DB is an open database. Each read of its Reader sees all that was committed before it.
type DB struct {
	Reader
	IsFile          bool
	readers, writer *puddle.Pool[Conn]
}

// IsFile reports whether url names an SQLite file.
func IsFile(url string) bool {
	return !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://")
}

// Open prepares to use the database at url. It makes a missing SQLite file only if create is set.
func Open(url string, create bool) (*DB, error) {
	var d *dialect
	var err error
	switch {
	case !IsFile(url):
		d, err = postgresDialect(url)
	case url == "" || strings.Contains(url, "://") || strings.Contains(url, "password="):
		err = errors.New("name the ledger by a file path or a postgres:// URL")
	default:
		d, err = sqliteDialect(url, create)
	}
	if err != nil {
		return nil, err
	}
	if dial := d.dial; Wrap != nil {
		d.dial = func(ctx context.Context) (Conn, error) {
			c, err := dial(ctx)
			return Wrap(url, c), err
		}
	}
	db := &DB{IsFile: IsFile(url)}
	db.Reader = Reader{d, db.read}
	config := puddle.Config[Conn]{Constructor: d.dial, Destructor: Conn.close, MaxSize: 1}
	if db.writer, err = puddle.NewPool(&config); err != nil {
		return nil, err
	}
	config.MaxSize = int32(min(max(runtime.GOMAXPROCS(0), 4), 8))
	if db.readers, err = puddle.NewPool(&config); err != nil {
		return nil, err
	}
	return db, nil
}

// Close waits for the reads and the write under way, and closes the connections.
func (db *DB) Close() {
	db.writer.Close()
	db.readers.Close()
}

// start runs stmts on a connection of the pool, which the caller releases. If the server
// has hung up since the connection was last used, and fresh still holds, it tries a new one.
func (db *DB) start(ctx context.Context, pool *puddle.Pool[Conn], fresh func() bool, stmts ...Stmt) (*puddle.Resource[Conn], error) {
	for first := true; ; first = false {
		res, err := pool.Acquire(ctx)
		if errors.Is(err, puddle.ErrClosedPool) {
			return nil, errClosed
		} else if err != nil {
			return nil, err
		}
		if err = res.Value().Run(ctx, stmts...); err == nil {
			return res, nil
		}
		again := first && res.Value().lost() && ctx.Err() == nil && fresh()
		res.Destroy()
		if !again {
			return nil, err
		}
		// The others are dead too, or are on a server that has been replaced.
		db.readers.Reset()
		db.writer.Reset()
	}
}

func (db *DB) read(ctx context.Context, s Stmt) error {
	each, fresh := s.each, true
	s.each = func(c columns) bool { fresh = false; return each(c) }
	res, err := db.start(ctx, db.readers, func() bool { return fresh }, s)
	if err == nil {
		res.Release()
	}
	return err
}

// apart calls f with a connection of its own, so that long work starves nobody.
func (db *DB) apart(ctx context.Context, f func(Conn) error) error {
	if _, err := db.Tables(ctx); err != nil { // fails once db is closed
		return err
	}
	c, err := db.dial(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	return f(c)
}

// Snapshot calls f with a Reader that sees one moment's state, and holds up no writer.
func (db *DB) Snapshot(ctx context.Context, f func(Reader) error) error {
	return db.apart(ctx, func(c Conn) error {
		if err := c.Run(ctx, db.snapshot...); err != nil {
			return err
		}
		return f(db.on(c))
	})
}

// Scrub removes from the database's files what has been deleted from its tables.
func (db *DB) Scrub(ctx context.Context) error {
	return db.apart(ctx, func(c Conn) error { return c.scrub(ctx) })
}
