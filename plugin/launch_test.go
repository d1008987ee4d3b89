//go:build unix

package plugin_test

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// socketDir gives plugins a directory for their sockets, and checks that they leave it empty.
func socketDir(t *testing.T) string {
	t.TempDir() // so that later ones are made beside this one, and not in dir
	dir := shortTempDir(t)
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return dir
}

func TestOnlyNamedVariablesArePassed(t *testing.T) {
	t.Setenv("HOST_SECRET", "kept")
	t.Setenv("QDRANT_API_KEY", "passed")
	c := stubConfig(t, "stub")
	c.Env = []string{"QDRANT_API_KEY", "NOT_SET"}
	env, err := launch(t, c).Observe(t.Context(), api.Result{Text: "environment"})
	check(t, err)
	if !strings.Contains(env, "QDRANT_API_KEY=passed") {
		t.Error("the named variable is missing")
	}
	for _, name := range []string{"HOST_SECRET=", "NOT_SET=", "PATH=", "HOME="} {
		if strings.Contains(env, name) {
			t.Errorf("the plugin got %s", name)
		}
	}
}

func TestOnlyTheHostCanConnect(t *testing.T) {
	dir := socketDir(t)
	launchStub(t)
	sockets, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if len(sockets) != 1 {
		t.Fatalf("sockets = %v", sockets)
	}
	for name, creds := range map[string]credentials.TransportCredentials{
		"no TLS":         insecure.NewCredentials(),
		"no certificate": credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}),
	} {
		conn, err := grpc.NewClient("unix://"+sockets[0], grpc.WithTransportCredentials(creds))
		check(t, err)
		if _, err := pb.NewMonitorClient(conn).Authorize(t.Context(), &pb.Call{}); status.Code(err) != codes.Unavailable {
			t.Errorf("with %s: %v", name, err)
		}
		conn.Close()
	}
}

func TestServeNeedsAHostWithACertificate(t *testing.T) {
	if err := plugin.Serve(nil); plugin.Started() || err == nil || !strings.Contains(err.Error(), "plugin.Launch") {
		t.Errorf("with no host: %v", err)
	}
	t.Setenv(wire.Handshake.MagicCookieKey, wire.Handshake.MagicCookieValue)
	if err := plugin.Serve(nil); !plugin.Started() || err == nil || !strings.Contains(err.Error(), "mutual TLS") {
		t.Errorf("with no certificate: %v", err)
	}
}

func TestLaunchNamesTheFix(t *testing.T) {
	socketDir(t)
	dir := t.TempDir()
	self := stubConfig(t, "").Path
	for name, test := range map[string]struct {
		plugin.Config
		is   error
		says string
	}{
		"no configuration": {plugin.Config{Path: self}, api.ErrInvalid, "Config.ConfigFile"},
		"value in Env":     {plugin.Config{Path: self, ConfigFile: "stub", Env: []string{"A=b"}}, api.ErrInvalid, `list "A"`},
		"short checksum":   {plugin.Config{Path: self, ConfigFile: "stub", Checksum: "abcd"}, api.ErrInvalid, "sha256sum"},
		"wrong checksum":   {plugin.Config{Path: self, ConfigFile: "stub", Checksum: strings.Repeat("0", 64)}, api.ErrInvalid, "update Config.Checksum"},
		"no binary":        {plugin.Config{Path: dir + "/none", ConfigFile: "stub"}, fs.ErrNotExist, "go install"},
		"not a program":    {plugin.Config{Path: write(t, dir+"/text", "hello"), ConfigFile: "stub"}, api.ErrUnavailable, "go install"},
		"another program":  {plugin.Config{Path: write(t, dir+"/other", "#!/bin/sh\necho unknown command >&2"), ConfigFile: "stub"}, api.ErrUnavailable, `printed "unknown command": run`},
		"early output":     {stubConfig(t, "chatty"), api.ErrUnavailable, "Welcome!"},
		"another version":  {stubConfig(t, "newer"), api.ErrFormat, "go install"},
		"open fails":       {plugin.Config{Path: self, ConfigFile: "locked", Embedder: sized(7)}, api.ErrKey, "for 7 dimensions"},
		"own vectors":      {plugin.Config{Path: self, ConfigFile: "locked", Dimensions: 3}, api.ErrKey, "for 3 dimensions"},
		"open panics":      {stubConfig(t, "panics"), api.ErrUnavailable, "out of ink"},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := plugin.Launch(t.Context(), test.Config)
			wantErr(t, err, test.is, test.says)
			if m != nil {
				t.Error("Launch returned a monitor")
			}
		})
	}
}

func TestContextBoundsOnlyTheStart(t *testing.T) {
	socketDir(t)
	silent := plugin.Config{ConfigFile: "x", Path: write(t, t.TempDir()+"/silent",
		"#!/bin/sh\necho '{\"level\":\"info\",\"message\":\"opening\",\"pid\":'$$'}' >&2\nread line")}
	for _, c := range []plugin.Config{silent, stubConfig(t, "slow")} {
		log := new(journal)
		c.Logger = log.logger()
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := plugin.Launch(ctx, c)
			failed <- err
		}()
		pid := log.await(t, 1, "opening")[0].PID
		cancel()
		wantErr(t, <-failed, context.Canceled, "")
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("%s still runs", c.Path)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	m, err := plugin.Launch(ctx, stubConfig(t, "stub"))
	cancel()
	check(t, err)
	_, err = m.Authorize(t.Context(), api.Call{})
	check(t, err)
	check(t, m.Close())
}

func TestClose(t *testing.T) {
	socketDir(t)
	log := new(journal)
	c := stubConfig(t, "close-fails")
	c.Logger = log.logger()
	m, err := plugin.Launch(t.Context(), c)
	check(t, err)
	wantErr(t, m.Close(), api.ErrTampered, "")
	if syscall.Kill(log.pid(t, 1), 0) == nil {
		t.Error("the plugin still runs")
	}
	_, err = m.Authorize(t.Context(), api.Call{})
	wantErr(t, err, api.ErrUnavailable, "closed")
}

func TestEveryRestartChecksTheSumAndBacksOff(t *testing.T) {
	socketDir(t)
	log := new(journal)
	c := stubConfig(t, "stub")
	script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", c.Path)
	c.Path = write(t, t.TempDir()+"/colorfast", script)
	c.Checksum, c.Logger = fmt.Sprintf("%X\n", sha256.Sum256([]byte(script))), log.logger()
	m := launch(t, c)

	write(t, c.Path, script+"# changed\n")
	check(t, syscall.Kill(log.pid(t, 1), syscall.SIGKILL))
	for i, l := range log.await(t, 3, "plugin down") {
		if want := []string{"100ms", "200ms", "400ms"}[i]; l.RestartIn != want {
			t.Errorf("delay %d is %s, want %s", i, l.RestartIn, want)
		}
	}
	_, err := m.Authorize(t.Context(), api.Call{})
	wantErr(t, err, api.ErrUnavailable, "checksum")

	write(t, c.Path, script)
	log.pid(t, 2)
	_, err = m.Authorize(t.Context(), api.Call{})
	check(t, err)
}
