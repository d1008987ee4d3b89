package ledgertest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

var errNotInstalled = errors.New("no PostgreSQL: install it (apt-get install postgresql, or put initdb on PATH); " +
	"most tests can instead use the database at COLORFAST_POSTGRES_URL")

// A Server is a PostgreSQL server on loopback that one test has to itself.
type Server struct {
	URL string // of an empty database
	Dir string // its data directory

	bin, home string
	port      int
	password  string
	as        []string // runs a command as the server's user
	reaper    *exec.Cmd
	alive     io.Closer // once this closes, as it does at exit, the reaper removes the server
}

// StartPostgres starts a server that stops when the test ends, or skips the test if none is installed.
func StartPostgres(t testing.TB) *Server {
	t.Helper()
	s, err := newServer()
	must(t, err)
	t.Cleanup(s.remove)
	return s
}

// Stop stops the server as a crash would.
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	must(t, s.run("pg_ctl", "stop", "-D", s.Dir, "-m", "immediate"))
}

// ShutDown stops the server in good order.
func (s *Server) ShutDown(t testing.TB) {
	t.Helper()
	must(t, s.run("pg_ctl", "stop", "-D", s.Dir, "-m", "fast"))
}

// Start returns once a stopped server is up again.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	must(t, s.start())
}

// Restart stops the server as a crash would, and returns once it has recovered.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop(t)
	s.Start(t)
}

func findPostgres() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path) // only some of its programs may be linked there
		return filepath.Dir(path), err
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errNotInstalled
}

func newServer() (*Server, error) {
	s, err := newHome()
	if err != nil {
		return nil, err
	}
	if err := s.initialize(); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// newHome makes the directory of a server that has no data yet.
func newHome() (_ *Server, err error) {
	s := new(Server)
	if s.bin, err = findPostgres(); err != nil {
		return nil, err
	}
	if s.home, err = os.MkdirTemp("", "colorfast-postgres-"); err != nil {
		return nil, err
	}
	s.Dir = filepath.Join(s.home, "data")
	if os.Geteuid() == 0 { // PostgreSQL does not run as root
		s.as = []string{"runuser", "-u", "nobody", "--"}
	}
	const reap = `trap '' INT TERM HUP; home=$1; shift; read -r _; "$@"; rm -rf "$home"`
	stop := s.command("pg_ctl", "stop", "-D", s.Dir, "-m", "immediate").Args
	s.reaper = exec.Command("sh", slices.Concat([]string{"-c", reap, "sh", s.home}, stop)...)
	s.reaper.Dir = s.home
	if s.alive, err = s.reaper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.reaper.Start(); err != nil {
		return nil, err
	}
	return s, s.own(s.home)
}

// own gives a file to the server's user.
func (s *Server) own(path string) error {
	if s.as != nil {
		if out, err := exec.Command("chown", "nobody", path).CombinedOutput(); err != nil {
			return fmt.Errorf("chown: %w: %s", err, out)
		}
	}
	return nil
}

func (s *Server) initialize() error {
	s.password = rand.Text()
	passwordFile := filepath.Join(s.home, "password")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(s.password), 0o600), s.own(passwordFile), s.choosePort()); err != nil {
		return err
	}
	err := s.run("initdb", "-D", s.Dir, "-U", "colorfast", "--pwfile", passwordFile, "-A", "scram-sha-256",
		"-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	return s.start()
}

func (s *Server) address() string { return fmt.Sprint("127.0.0.1:", s.port) }

func (s *Server) choosePort() error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = free.Addr().(*net.TCPAddr).Port
	s.URL = fmt.Sprintf("postgres://colorfast:%s@%s/postgres?sslmode=disable", s.password, s.address())
	return free.Close()
}

func (s *Server) start() error {
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -c max_connections=200 -c hot_standby_feedback=on -c wal_receiver_status_interval=1", s.port)
	return s.run("pg_ctl", "start", "-D", s.Dir, "-w", "-t", "120", "-l", filepath.Join(s.home, "log"), "-o", options)
}

func (s *Server) remove() {
	s.alive.Close()
	_ = s.reaper.Wait() // a temporary directory is the most that can be left
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	line := slices.Concat(s.as, []string{filepath.Join(s.bin, name)}, args)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = s.home
	return cmd
}

func (s *Server) run(name string, args ...string) error {
	if out, err := s.command(name, args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.home, "log"))
		return fmt.Errorf("%s: %w\n%s%s", name, err, out, log)
	}
	return nil
}
