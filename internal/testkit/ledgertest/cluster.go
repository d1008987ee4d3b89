package ledgertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// StartStandby starts a server that streams from s, and tells it what its readers still need.
// If synchronous is set, s acknowledges no commit that the standby lacks.
func (s *Server) StartStandby(t testing.TB, synchronous bool) *Server {
	t.Helper()
	standby, err := newHome()
	must(t, err)
	t.Cleanup(standby.remove)
	standby.password = s.password
	must(t, standby.choosePort())
	standby.Follow(t, s, synchronous)
	return standby
}

// Follow makes a stopped server a standby of primary, and starts it.
func (s *Server) Follow(t testing.TB, primary *Server, synchronous bool) {
	t.Helper()
	must(t, os.RemoveAll(s.Dir))
	must(t, s.run("pg_basebackup", "-D", s.Dir, "-d", primary.URL, "-R", "-c", "fast", "--no-sync"))
	must(t, s.start())
	if synchronous {
		primary.Set(t, "synchronous_standby_names", "*")
		await(t, primary.URL, `SELECT count(*) > 0 FROM pg_stat_replication WHERE sync_state = 'sync'`)
	}
}

// Set changes one of the server's settings, for the sessions that are open too.
func (s *Server) Set(t testing.TB, name, value string) {
	t.Helper()
	writable := s.URL + "&default_transaction_read_only=off"
	must(t, execute(writable, fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value)))
	must(t, execute(writable, "SELECT pg_reload_conf()"))
	await(t, s.URL, fmt.Sprintf("SELECT current_setting('%s') = '%s'", name, value))
}

// Promote makes a standby the primary.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	s.Set(t, "synchronous_standby_names", "")
	must(t, s.run("pg_ctl", "promote", "-D", s.Dir, "-w"))
}

// URLOf returns a URL that lists some servers of one cluster.
func URLOf(servers ...*Server) string {
	var hosts []string
	for _, s := range servers {
		hosts = append(hosts, s.address())
	}
	return strings.Replace(servers[0].URL, hosts[0], strings.Join(hosts, ","), 1)
}

// await returns once a query gives true.
func await(t testing.TB, url, query string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		holds := false
		conn, err := pgx.Connect(ctx, url)
		if err == nil {
			err = errors.Join(conn.QueryRow(ctx, query, pgx.QueryExecModeSimpleProtocol).Scan(&holds), conn.Close(ctx))
		}
		if holds {
			return
		} else if ctx.Err() != nil {
			t.Fatalf("waiting for %s: %v", query, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// StartPgBouncer returns a URL that reaches the server through a PgBouncer in the pool mode
// "session" or "transaction". It skips the test if none is installed.
func (s *Server) StartPgBouncer(t testing.TB, mode string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Skip("no PgBouncer: install it (apt-get install pgbouncer)")
		}
	}
	front := &Server{password: s.password}
	must(t, front.choosePort())
	users, config := filepath.Join(s.home, mode+".users"), filepath.Join(s.home, mode+".ini")
	size := map[string]int{"transaction": 4, "session": 40}[mode]
	must(t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", "colorfast", s.password), 0o644)) // in a private directory
	must(t, os.WriteFile(config, fmt.Appendf(nil, "[databases]\npostgres = host=127.0.0.1 port=%d\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = %s\n"+
		"pool_mode = %s\ndefault_pool_size = %d\n", s.port, front.port, users, mode, size), 0o644))
	cmd := exec.Command(program, config)
	if s.as != nil {
		cmd.Args = append(cmd.Args, "-u", "nobody")
	}
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // it ends with the signal's error
	await(t, front.URL, "SELECT true")
	return front.URL
}
