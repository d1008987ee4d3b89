package qdranttest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// A Server is a running Qdrant.
type Server struct {
	Addr string // host:port of gRPC
	REST string // host:port of REST

	peer        string // the URL at which a cluster's other nodes reach it
	binary, dir string
	env         []string
	process     *os.Process
	exited      chan struct{}
}

// Start starts the qdrant on PATH, and stops it when the test ends. It listens on
// free loopback ports, sends no telemetry and keeps its data in a temporary directory.
// Settings are environment variables, such as "QDRANT__SERVICE__API_KEY=secret".
// With no qdrant on PATH, the test is skipped.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	binary, err := exec.LookPath("qdrant")
	if err != nil {
		t.Skip("this test needs Qdrant: put a qdrant from https://github.com/qdrant/qdrant/releases on PATH; " +
			"for most tests `docker compose up -d --wait` and COLORFAST_QDRANT_ADDR=localhost:6334 will also do")
	}
	ports := freePorts(t)
	s := &Server{Addr: "127.0.0.1:" + ports[0], REST: "127.0.0.1:" + ports[1], peer: "http://127.0.0.1:" + ports[2], binary: binary, dir: t.TempDir()}
	// Nothing is inherited, and the directory holds no configuration, so these are its only settings.
	s.env = append([]string{
		"QDRANT__TELEMETRY_DISABLED=true",
		"QDRANT__SERVICE__HOST=127.0.0.1",
		"QDRANT__SERVICE__GRPC_PORT=" + ports[0],
		"QDRANT__SERVICE__HTTP_PORT=" + ports[1],
		"QDRANT__SERVICE__ENABLE_CORS=false",
		"QDRANT__CLUSTER__P2P__PORT=" + ports[2],
		"QDRANT_URI=" + s.peer,
	}, settings...)
	t.Cleanup(s.Kill)
	s.start(t)
	return s
}

// StartCluster starts n servers as Start does, and joins them into a cluster. The first leads
// both the consensus and the writes, and the second takes over the writes, so losing them is the worst case.
func StartCluster(t testing.TB, n int) []*Server {
	t.Helper()
	var nodes []*Server
	for i := range n {
		settings := []string{"QDRANT__CLUSTER__ENABLED=true", "QDRANT__CLUSTER__PEER_ID=" + strconv.Itoa(n-i)}
		if i > 0 {
			settings = append(settings, "QDRANT_BOOTSTRAP="+nodes[0].peer)
		}
		nodes = append(nodes, Start(t, settings...))
	}
	return nodes
}

func freePorts(t testing.TB) (ports [3]string) {
	t.Helper()
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		ports[i] = strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func (s *Server) start(t testing.TB) {
	t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(s.binary)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s.process, s.exited = cmd.Process, make(chan struct{})
	go func(exited chan struct{}) {
		_ = cmd.Wait() // it ends by being killed
		close(exited)
	}(s.exited)

	for giveUp := time.After(2 * time.Minute); !listens(s.Addr) || !listens(s.REST); {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.exited:
		case <-giveUp:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("qdrant did not start:\n%s", bytes.TrimSpace(output))
	}
}

// listens shows that the server is ready, since it opens its ports after loading its collections.
func listens(addr string) bool {
	conn, err := net.DialTimeout("tcp", addr, time.Second)
	return err == nil && conn.Close() == nil
}

// Kill ends a server that Start started, as a crash would.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended already
		<-s.exited
	}
}

// Stop ends a server that Start started, as an upgrade would.
func (s *Server) Stop() {
	_ = s.process.Signal(syscall.SIGTERM) // it may have ended already
	select {
	case <-s.exited:
	case <-time.After(10 * time.Second):
		s.Kill()
	}
}

// Restart kills a server that Start started, and starts it on the same ports and data.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	if s.process == nil {
		t.Fatal("only a server from Start can be restarted")
	}
	s.Kill()
	s.start(t)
}
