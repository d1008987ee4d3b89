package store

import (
	"context"
	"errors"
	"strings"
	"sync"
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
	if config.ValidateConnect == nil && !strings.Contains(url, "target_session_attrs=") {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	searchPath := config.RuntimeParams["search_path"]
	delete(config.RuntimeParams, "search_path") // PgBouncer refuses it at start-up
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	patient := Stmt{SQL: `SET LOCAL idle_in_transaction_session_timeout = 0`}
	return &dialect{
		dial: patiently(func(ctx context.Context) (Conn, error) { return dialPostgres(ctx, &config.Config, searchPath) }),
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
			{SQL: `SELECT pg_advisory_xact_lock(hashtextextended('colorfast ' || current_schema(), 0))
				WHERE current_setting('transaction_read_only') = 'off'`, ifNoRow: errReadOnly},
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

// failoverTime is how long calls wait for a server that has gone away, or for its successor.
const failoverTime = 10 * time.Second

// patiently makes dial try again in the first moments of an outage. Before any success,
// and once an outage has lasted, it fails at once.
func patiently(dial func(context.Context) (Conn, error)) func(context.Context) (Conn, error) {
	var mu sync.Mutex
	var up bool
	var until time.Time
	brief := func(err error) bool {
		mu.Lock()
		defer mu.Unlock()
		if err != nil && up {
			until = time.Now().Add(failoverTime)
		}
		up = err == nil
		return !up && time.Now().Before(until)
	}
	return func(ctx context.Context) (c Conn, err error) {
		err = wait.While(ctx, 100*time.Millisecond, brief, func() error {
			c, err = dial(ctx)
			return err
		})
		return c, err
	}
}
