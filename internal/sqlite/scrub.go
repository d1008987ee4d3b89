package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/colorfast/colorfast/internal/wait"
)

// Scrub gives free pages back to the file system, and empties the write-ahead log,
// which is all that still holds what was deleted.
func (c *Conn) Scrub(ctx context.Context) error {
	return errors.Join(c.Within(ctx, c.shrink), c.emptyLog(ctx))
}

func (c *Conn) shrink() error {
	for {
		var free, pages, incremental int64
		err := c.Run(`SELECT * FROM pragma_freelist_count, pragma_page_count, pragma_auto_vacuum`, func(r *Row) {
			free, pages, incremental = r.ColumnInt64(0), r.ColumnInt64(1), r.ColumnInt64(2)
		})
		switch {
		case err != nil, free == 0, incremental == 0 && free < pages/3:
			return err
		case incremental == 0:
			// A file from before auto_vacuum was set is written anew, once. Its copy may not fit in memory.
			err := c.Script(`PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM`)
			defer c.db.SetInterrupt(c.db.SetInterrupt(context.Background()))
			return errors.Join(err, c.Script(`PRAGMA temp_store = MEMORY`))
		}
		// In short commits, since each holds up other writers.
		if err := c.Script(`PRAGMA incremental_vacuum(512)`); err != nil || free <= 512 {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// emptyLog holds up writers while it waits for readers, so it tries in short spells.
func (c *Conn) emptyLog(ctx context.Context) error {
	const spell = 100 * time.Millisecond
	if err := c.db.BusyTimeout(spell); err != nil {
		return err
	}
	err := wait.While(ctx, spell/4, isBusy, func() error {
		_, _, err := c.db.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
		return err
	})
	if isBusy(err) {
		err = errors.New("a long read by another program keeps deleted text in the write-ahead log; end it and try again")
	}
	return errors.Join(err, c.db.BusyTimeout(wait.Patience))
}
