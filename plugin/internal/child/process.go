package child

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A process is the runner that go-plugin drives. go-plugin's own would hand the
// plugin the host's standard input, read its log as hclog's, and not tell of its exit.
type process struct {
	cmd       *exec.Cmd
	kill      context.CancelFunc
	stdout    io.ReadCloser
	stderr    *logWriter
	socketDir string
	exited    chan struct{}
}

func newProcess(s Spec) *process {
	ctx, kill := context.WithCancel(context.Background())
	p := &process{kill: kill, stderr: &logWriter{log: s.Log}, exited: make(chan struct{})}
	p.cmd = exec.CommandContext(ctx, s.Path, "plugin", "--config", s.ConfigFile)
	p.cmd.Env = s.Env
	p.cmd.Stderr = p.stderr
	p.cmd.WaitDelay = time.Second // a wrapper script's children may keep the pipes open
	return p
}

func (p *process) prepare(handshakeEnv []string, socketDir string) (err error) {
	p.socketDir = socketDir
	p.cmd.Env = slices.Concat(p.cmd.Env, handshakeEnv)
	// Nothing is written to this pipe. The plugin exits when it closes, as it does when the host dies.
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if p.stdout, err = p.cmd.StdoutPipe(); err != nil {
		return err
	}
	p.cmd.Cancel = func() error {
		_, _ = stdin.Close(), p.stdout.Close()
		return p.cmd.Process.Kill()
	}
	return nil
}

// removeSocket covers a process that never started, whose directory go-plugin leaves behind.
func (p *process) removeSocket() { _ = os.RemoveAll(p.socketDir) }

func (p *process) Start(context.Context) error { return p.cmd.Start() }

func (p *process) Wait(context.Context) error {
	defer close(p.exited)
	defer p.stderr.flush()
	return p.cmd.Wait()
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) Name() string                    { return p.cmd.Path }
func (p *process) Stdout() io.ReadCloser           { return p.stdout }
func (p *process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *process) Diagnose(context.Context) string { return "" }

func (p *process) PluginToHost(network, addr string) (string, string, error) {
	return network, addr, nil
}

func (p *process) HostToPlugin(network, addr string) (string, string, error) {
	return network, addr, nil
}
