package store

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/colorfast/colorfast/internal/wait"
)

// errURL quotes nothing, since a URL that is misread has its password in an unknown place.
var errURL = errors.New("the PostgreSQL URL is not valid: write postgres://user:password@host:5432/database, " +
	"percent-encode any of @ / ? # % in its parts, and check its options and the files that they name")

func postgresDialect(url string) (*dialect, error) {
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errURL
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errURL
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement // results are then binary
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	patient := Stmt{SQL: `SET LOCAL idle_in_transaction_session_timeout = 0`}
	return &dialect{
		dial: func(ctx context.Context) (Conn, error) { return dialPostgres(ctx, config) },
		// Statistics would keep samples of what is erased.
		logSchema: []string{
			`CREATE TABLE meta (name text PRIMARY KEY, value bytea NOT NULL)`,
			`CREATE TABLE log (pos bigint PRIMARY KEY, body bytea NOT NULL, private bytea, hashes bytea NOT NULL, mac bytea NOT NULL)`,
			`ALTER TABLE log ALTER private SET STATISTICS 0`,
		},
		lookupSchema: []string{
			`CREATE TABLE lookup (pos bigint PRIMARY KEY, page bytea NOT NULL) WITH (fillfactor = 70, toast_tuple_target = 8160)`,
			`ALTER TABLE lookup ALTER page SET STATISTICS 0`,
			`CREATE TABLE tip (pos bigint PRIMARY KEY, mark bytea NOT NULL)`,
		},
		lock: []Stmt{
			{SQL: `BEGIN ISOLATION LEVEL READ COMMITTED`},
			{SQL: `SELECT pg_advisory_xact_lock(hashtextextended('colorfast ' || current_schema(), 0))`},
		},
		snapshot: []Stmt{{SQL: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`}, {SQL: `SET LOCAL enable_seqscan = on`}, patient},
		patient:  []Stmt{patient},
		countTables: `SELECT count(*) FROM pg_tables
			WHERE schemaname = ANY (current_schemas(false)) AND tablename IN ('meta', 'log', 'lookup', 'tip')`,
		inPositions: `= ANY ($1::bigint[])`,
		insertRows:  `INSERT INTO log SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bytea[], $4::bytea[], $5::bytea[])`,
		putPages: `INSERT INTO lookup SELECT * FROM unnest($1::bigint[], $2::bytea[])
			ON CONFLICT (pos) DO UPDATE SET page = excluded.page`,
	}, nil
}

// Commits must be durable, and a host that vanishes must not keep the lock. Every query
// walks a primary key, whatever the statistics said when it was planned.
const postgresSettings = `
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET idle_in_transaction_session_timeout = '30s'; SET lock_timeout = '60s';
	SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;
	SET enable_bitmapscan = off; SET enable_sort = off; SET enable_hashjoin = off; SET enable_mergejoin = off`

type postgresConn struct{ db *pgx.Conn }

func dialPostgres(ctx context.Context, config *pgx.ConnConfig) (Conn, error) {
	db, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := postgresConn{db}
	if _, err := db.Exec(ctx, postgresSettings); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

var errOldReader = errors.New("a long transaction on the server can still see the erased rows: try again once it has ended")

// scrub rewrites the tables, since a plain VACUUM leaves old bytes in free space.
func (c postgresConn) scrub(ctx context.Context) error {
	const pause = 200 * time.Millisecond
	db := c.db
	var now string
	if err := db.QueryRow(ctx, `SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text`).Scan(&now); err != nil {
		return err
	}
	// A rewrite keeps the rows that any transaction can still see.
	err := wait.While(ctx, pause/10, func(err error) bool { return errors.Is(err, errOldReader) }, func() error {
		old, err := db.Exec(ctx, `SELECT FROM pg_stat_activity WHERE datname = current_database()
			AND age(backend_xmin) > age($1::text::xid) AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)`, now)
		if err == nil && old.RowsAffected() > 0 {
			return errOldReader
		}
		return err
	})
	if err != nil {
		return err
	}
	// Everyone queues behind the request for the lock, so it asks in short spells.
	busy := func(err error) bool {
		pgErr, ok := errors.AsType[*pgconn.PgError](err)
		return ok && pgErr.Code == "55P03"
	}
	for _, table := range []string{"log", "lookup"} {
		// CLUSTER is a VACUUM FULL that fails, and does not merely warn, if it is not permitted.
		err := wait.While(ctx, pause, busy, func() error {
			_, err := db.Exec(ctx, `SET LOCAL lock_timeout = '200ms'; CLUSTER `+table+` USING `+table+`_pkey`)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c postgresConn) lost() bool { return c.db.IsClosed() }

func (c postgresConn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	c.db.Close(ctx)
}

// Run sends all the statements in one round trip.
func (c postgresConn) Run(ctx context.Context, stmts ...Stmt) error {
	var batch pgx.Batch
	for _, s := range stmts {
		queued := batch.Queue(s.SQL, s.args...)
		if s.each != nil {
			queued.Query(func(rows pgx.Rows) error {
				var row postgresRow
				for rows.Next() {
					if row = rows.RawValues(); !s.each(&row) {
						break
					}
				}
				return nil
			})
		}
	}
	err := c.db.SendBatch(ctx, &batch).Close()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

type postgresRow [][]byte

func (r *postgresRow) int(i int) int64 {
	var b [8]byte // a column of another type must not panic
	copy(b[:], (*r)[i])
	return int64(binary.BigEndian.Uint64(b[:]))
}

func (r *postgresRow) blob(i int) []byte { return (*r)[i] }
