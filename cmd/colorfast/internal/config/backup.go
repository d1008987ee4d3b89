package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"

	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/ledger"
)

// Backup copies the ledger l, and the embedded content, to the new folder dir while
// agents run. The folder appears only when it is whole, and holds no key.
func (c *Config) Backup(ctx context.Context, l *ledger.Ledger, dir string, progress func(done, total int64)) error {
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, fmt.Errorf("%s exists: name a new folder", dir))
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	// The ledger goes first. A point written in between is then merely unlabelled in
	// the backup, where the other order would leave a label with no point.
	if err := ledger.Copy(ctx, l, ledger.Config{URL: filepath.Join(partial, embedded.LedgerFile)}, progress); err != nil {
		return err
	}
	if c.Qdrant == nil {
		if err := copyContent(ctx, c.content(), filepath.Join(partial, embedded.ContentFile)); err != nil {
			return fmt.Errorf("copying %s: %w", c.content(), err)
		}
	}
	if err := os.Rename(partial, dir); err != nil {
		return err
	}
	if parent, err := os.Open(filepath.Dir(dir)); err == nil {
		_ = parent.Sync() // not every system can sync a folder
		return parent.Close()
	}
	return nil
}

// copyContent copies a SQLite file as it stands at one moment.
func copyContent(ctx context.Context, from, to string) error {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	db, err := sqlite3.OpenFlags(from, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetInterrupt(ctx)
	f, err := os.OpenFile(to, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := db.Exec("PRAGMA busy_timeout=30000; VACUUM INTO " + sqlite3.Quote(to)); err != nil {
		return err
	}
	return f.Sync()
}
