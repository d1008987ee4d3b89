// Package ledger reads and writes the log whose format the public package of that name specifies.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// Format is the version of the stored format that this package writes. It migrates format 1.
const Format = 2

var (
	// ErrKey says that the key is missing, malformed, or not this ledger's.
	ErrKey = errors.New("bad ledger key")
	// ErrFormat says that a ledger or an export is not in a format that this version reads.
	ErrFormat = errors.New("unknown ledger format")
	// ErrTampered says that what is stored is not what was written.
	ErrTampered = errors.New("the ledger has been altered")
)

func tampered(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTampered, fmt.Sprintf(format, args...))
}

// Config says where a ledger and its key are.
type Config struct {
	URL       string // a file path, or postgres://...
	Key       string // 32 bytes as hex; wins over KeyFile
	KeyFile   string // for SQLite, the path + ".key" by default; PostgreSQL needs this or Key
	MustExist bool   // never create a ledger: fail with fs.ErrNotExist instead
}

// A Ledger is an open log. It is safe for concurrent use, and any number of
// processes may have the same one open.
type Ledger struct {
	db *store.DB
	*keyring
	cache     *cache
	pages     lookup.Reader
	following chan struct{} // held while reading what others have appended
	writer    writer
	close     func() error
}

// Open opens a ledger, and makes it and its key file on first use. It reads none of
// the log, so a damaged one can be opened and verified, unless it has to be migrated.
func Open(ctx context.Context, cfg Config) (*Ledger, error) {
	db, err := store.Open(cfg.URL, !cfg.MustExist)
	if err != nil {
		return nil, fmt.Errorf("opening the ledger: %w", err)
	}
	keys, err := unlock(ctx, db, cfg)
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("opening the ledger: %w", err)
	}
	return newLedger(db, keys), nil
}

func newLedger(db *store.DB, keys *keyring) *Ledger {
	l := &Ledger{db: db, keyring: keys, cache: newCache(), following: make(chan struct{}, 1)}
	l.pages = lookup.Reader{Store: db.Reader, Cache: l.cache.pages}
	l.close = sync.OnceValue(func() error {
		defer db.Close()
		return l.sealTail()
	})
	return l
}

// Migrated reports whether the log begins with records of format 1.
func (l *Ledger) Migrated() bool { return l.Format1Rows > 0 }

// Close stores a checkpoint over what this process has appended, and closes the database.
func (l *Ledger) Close() error { return l.close() }

// Scrub removes erased text from the database's files. It waits up to a minute
// for any Verify, Copy or Export that is still reading it.
func (l *Ledger) Scrub(ctx context.Context) error {
	if err := l.db.Scrub(ctx); err != nil {
		return fmt.Errorf("removing erased text from the ledger's files: %w", err)
	}
	return nil
}

// Tidy is Scrub where that holds nobody up. On PostgreSQL it leaves the space to autovacuum.
func (l *Ledger) Tidy(ctx context.Context) error {
	if !l.db.IsFile {
		return nil
	}
	return l.Scrub(ctx)
}

func unlock(ctx context.Context, db *store.DB, cfg Config) (*keyring, error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return nil, err
	}
	if tables == 0 && cfg.MustExist {
		return nil, fmt.Errorf("the database holds no ledger: %w", fs.ErrNotExist)
	}
	if tables == 0 {
		if err := create(ctx, db, cfg); err != nil {
			return nil, err
		}
	}
	meta, err := db.Meta(ctx)
	if err != nil {
		return nil, fmt.Errorf("the database has tables, but no ledger could be read from them: %w", err)
	}
	if _, err := formatOf(meta); err != nil {
		return nil, err
	}
	key, err := cfg.key(false)
	if err != nil {
		return nil, err
	}
	keys, err := unseal(key, meta)
	if err != nil || keys.format == Format {
		return keys, err
	}
	if err := migrate(ctx, db, key); err != nil {
		return nil, err
	}
	return unlock(ctx, db, cfg)
}

// create makes an empty ledger, unless another process is first. The key is durable before it.
func create(ctx context.Context, db *store.DB, cfg Config) error {
	key, err := cfg.key(true)
	if err != nil {
		return err
	}
	keys, err := newKeyring(key, newIdentity())
	if err != nil {
		return err
	}
	var change store.Change
	if err := keys.putFirst(&change, new(head), new(lookup.Edit)); err != nil {
		return err
	}
	txn, err := db.Create(ctx)
	if txn == nil {
		return err
	}
	defer txn.End()
	return txn.Commit(ctx, &change)
}
