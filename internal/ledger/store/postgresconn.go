package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// postgresSettings takes the search path, if any, and whether the settings end with the transaction.
// Commits must be durable, and a host that vanishes must not keep the lock. Every query
// walks a primary key, whatever the statistics said when it was planned.
const postgresSettings = `SELECT set_config(name, value, $2 = 1) FROM (VALUES
	('search_path', coalesce(nullif($1, ''), current_setting('search_path'))),
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
	('idle_in_transaction_session_timeout', '30s'), ('lock_timeout', '60s'), ('plan_cache_mode', 'force_generic_plan'),
	('jit', 'off'), ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_sort', 'off')) AS settings (name, value)`

type postgresConn struct {
	db       *pgconn.PgConn
	types    *pgtype.Map
	prepared map[string]string // the statements' names
	readOnly bool              // the server has stopped taking writes

	// A pooler may give each transaction to another session, which others use too.
	// Nothing is then prepared, and each transaction starts with these settings.
	pooled *Stmt
}

func dialPostgres(ctx context.Context, config *pgconn.Config, searchPath string) (Conn, error) {
	db, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &postgresConn{db: db, types: pgtype.NewMap(), prepared: map[string]string{}}
	c.pooled = &Stmt{SQL: postgresSettings, args: []any{searchPath, int64(1)}}
	// A pooler makes up the process ID that it gives its client.
	direct := false
	err = c.Run(ctx, Stmt{SQL: `SELECT pg_backend_pid()::bigint`, each: func(r columns) bool {
		direct = r.int(0) == int64(db.PID())
		return true
	}})
	if err == nil && direct {
		c.pooled = nil
		err = c.Run(ctx, Stmt{SQL: postgresSettings, args: []any{searchPath, int64(0)}})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *postgresConn) lost() bool { return c.db.IsClosed() || c.readOnly }

func (c *postgresConn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	c.db.Close(ctx)
}

var errReadOnly = errors.New("the PostgreSQL server takes no writes: it is a standby, or set to read only")

func hasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}

// Run sends all the statements in one round trip.
func (c *postgresConn) Run(ctx context.Context, stmts ...Stmt) error {
	if c.pooled != nil && c.db.TxStatus() == 'I' {
		at := 0
		if strings.HasPrefix(stmts[0].SQL, "BEGIN") {
			at = 1
		}
		stmts = slices.Concat(stmts[:at], []Stmt{*c.pooled}, stmts[at:])
	}
	err := c.send(ctx, stmts)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	c.readOnly = c.readOnly || errors.Is(err, errReadOnly) || hasCode(err, "25006")
	return err
}

func (c *postgresConn) send(ctx context.Context, stmts []Stmt) (err error) {
	var batch pgconn.Batch
	for _, s := range stmts {
		if err := c.queue(ctx, &batch, s); err != nil {
			return err
		}
	}
	results := c.db.ExecBatch(ctx, &batch)
	for i := 0; err == nil && i < len(stmts) && results.NextResult(); i++ {
		s, rows, found := stmts[i], results.ResultReader(), false
		var row postgresRow
		for rows.NextRow() {
			if row, found = rows.Values(), true; s.each == nil || !s.each(&row) {
				break
			}
		}
		if _, err = rows.Close(); err == nil && !found {
			err = s.ifNoRow
		}
	}
	if closeErr := results.Close(); err == nil {
		return closeErr
	}
	return err
}

var allBinary = []int16{pgtype.BinaryFormatCode}

func (c *postgresConn) queue(ctx context.Context, batch *pgconn.Batch, s Stmt) (err error) {
	types, values := make([]uint32, len(s.args)), make([][]byte, len(s.args))
	for i, arg := range s.args {
		t, ok := c.types.TypeForValue(arg)
		if !ok {
			return fmt.Errorf("cannot bind a %T", arg)
		}
		types[i] = t.OID
		if values[i], err = c.types.Encode(t.OID, pgtype.BinaryFormatCode, arg, []byte{}); err != nil {
			return err
		}
	}
	if c.pooled != nil {
		batch.ExecParams(s.SQL, values, types, allBinary, allBinary)
		return nil
	}
	name, ok := c.prepared[s.SQL]
	if !ok {
		name = "colorfast" + strconv.Itoa(len(c.prepared))
		if _, err := c.db.Prepare(ctx, name, s.SQL, types); err != nil {
			return err
		}
		c.prepared[s.SQL] = name
	}
	batch.ExecPrepared(name, values, allBinary, allBinary)
	return nil
}

type postgresRow [][]byte

func (r *postgresRow) int(i int) int64 {
	var b [8]byte // a column of another type must not panic
	copy(b[:], (*r)[i])
	return int64(binary.BigEndian.Uint64(b[:]))
}

func (r *postgresRow) blob(i int) []byte { return (*r)[i] }
