package store

import (
	"context"
	"errors"
	"time"

	"github.com/colorfast/colorfast/internal/wait"
)

var errOldReader = errors.New("a long transaction on the server or on a standby, or an idle replication slot, " +
	"can still see the erased rows: try again once it has ended")

// noOldReader gives a row if nothing keeps the rows that were deleted before transaction $1. A standby's
// readers show as a process with no database, or as a slot. A writer in any database holds back new snapshots.
const noOldReader = `SELECT 1 WHERE NOT EXISTS (SELECT FROM (
		SELECT backend_xmin FROM pg_stat_activity
			WHERE coalesce(datname = current_database(), true) AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
		UNION ALL SELECT backend_xid FROM pg_stat_activity
		UNION ALL SELECT xmin FROM pg_replication_slots
		UNION ALL SELECT transaction FROM pg_prepared_xacts
	) AS held (horizon) WHERE age(horizon) > age($1::xid))`

// scrub rewrites the tables, since a plain VACUUM leaves old bytes in free space.
func (c *postgresConn) scrub(ctx context.Context) error {
	const pause = 200 * time.Millisecond
	var now string
	err := c.Run(ctx, Stmt{SQL: `SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text`, each: func(r columns) bool {
		now = string(r.blob(0))
		return true
	}})
	if err != nil {
		return err
	}
	// A rewrite keeps the rows that any transaction can still see.
	err = wait.While(ctx, pause/10, func(err error) bool { return errors.Is(err, errOldReader) }, func() error {
		return c.Run(ctx, Stmt{SQL: noOldReader, args: []any{now}, ifNoRow: errOldReader})
	})
	for _, table := range []string{"log", "lookup"} {
		if err != nil {
			break
		}
		// CLUSTER is a VACUUM FULL that fails, and does not merely warn, if it is not permitted.
		// Everyone queues behind the request for the lock, so it asks in short spells.
		err = wait.While(ctx, pause, func(err error) bool { return hasCode(err, "55P03") }, func() error {
			return c.Run(ctx, Stmt{SQL: `SELECT set_config('lock_timeout', '200ms', true)`}, Stmt{SQL: `CLUSTER ` + table + ` USING ` + table + `_pkey`})
		})
	}
	return err
}
