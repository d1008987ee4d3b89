package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/sqlite"
	"github.com/colorfast/colorfast/ledger"
)

// Backup copies the ledger l, and the embedded content, to the new folder dir while
// agents run. The folder appears only when it is whole, and holds no key. The report
// is of the copy's points; any damage in it is the store's own.
func (c *Config) Backup(ctx context.Context, l *ledger.Ledger, dir string, progress func(done, total int64)) (report api.Report, err error) {
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return report, cmp.Or(err, fmt.Errorf("%s exists: name a new folder", dir))
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return report, err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".partial-")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(work)
	// A write or an erasure that straddles the two copies leaves a label with no point.
	// The next copy has it whole, so only a point that is missing twice is missing from the store.
	for range attempts {
		before := slices.Sorted(slices.Values(report.Missing))
		if report, err = c.snapshot(ctx, l, work, progress); err != nil {
			return report, err
		}
		if !slices.ContainsFunc(report.Missing, func(id string) bool { _, twice := slices.BinarySearch(before, id); return !twice }) {
			return report, rename(work, dir)
		}
	}
	return report, fmt.Errorf("memories were being written or erased during each of %d copies; try again when the agents are less busy", attempts)
}

const attempts = 10

// snapshot fills dir afresh. The ledger goes first: a point written after that is merely
// unlabelled in the copy, and nobody's memory.
func (c *Config) snapshot(ctx context.Context, l *ledger.Ledger, dir string, progress func(done, total int64)) (api.Report, error) {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return api.Report{}, err
	}
	copied := &Config{Data: dir, Ledger: ledgerKeys{KeyFile: cmp.Or(c.Ledger.KeyFile, c.ledger(false).URL+".key")}}
	if err := ledger.Copy(ctx, l, ledger.Config{URL: copied.ledger(false).URL}, progress); err != nil || c.Qdrant != nil {
		return api.Report{}, err
	}
	if err := copyContent(ctx, c.content(), copied.content()); err != nil {
		return api.Report{}, fmt.Errorf("copying %s: %w", c.content(), err)
	}
	m, err := copied.Open(ctx, Needs{}, zerolog.Nop())
	if err != nil {
		return api.Report{}, err
	}
	report, err := m.Verify(adapter.WithProgress(ctx, progress), "")
	return report, errors.Join(err, m.Close())
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	_ = parent.Sync() // not every system can sync a folder
	return parent.Close()
}

// copyContent copies a SQLite file as it stands at one moment.
func copyContent(ctx context.Context, from, to string) error {
	file, err := sqlite.Find(from, false)
	if err != nil {
		return err
	}
	return file.CopyTo(ctx, to)
}
