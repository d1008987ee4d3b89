package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"
)

const siteVariable, roleVariable = "FAULTS_TEST_SITE", "FAULTS_TEST_ROLE"

// TestMain makes this binary a host, when start runs it.
func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	if role == "" {
		os.Exit(m.Run())
	}
	die := func(err error) bool {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return true
	}
	var at site
	die(json.Unmarshal([]byte(os.Getenv(siteVariable)), &at))
	h, err := at.connect(context.Background())
	die(err)
	if role == "load" {
		h.load(4, func(a ack) { die(json.NewEncoder(os.Stdout).Encode(a)) }, die)
	}
	die(rpc.RegisterName("host", remote{h}))
	jsonrpc.ServeConn(pipes{os.Stdin, os.Stdout})
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// start runs another process on the site. After kill, wait reaps it.
func start(t *testing.T, at site, role string) (_ pipes, kill, wait func()) {
	encoded, err := json.Marshal(at)
	check(t, err)
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role, siteVariable+"="+string(encoded))
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	return pipes{out, in}, func() { _ = cmd.Process.Kill() }, func() {
		if err := cmd.Wait(); cmd.ProcessState.Exited() {
			t.Errorf("a host ended before it was killed: %v", err)
		}
	}
}

// Two processes share a ledger and a content store. Each round kills one and then
// the other, and until then neither may see an error.
func TestKill(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		var j journal
		rounds := scale(4, 200)
		for round := 0; round < rounds && !t.Failed(); round++ {
			var busy, reaped sync.WaitGroup
			var kills []func()
			for range 2 {
				out, kill, wait := start(t, at, "load")
				kills = append(kills, kill)
				busy.Add(1)
				reaped.Go(func() {
					begun := sync.OnceFunc(busy.Done)
					defer begun()
					var a ack
					for acks := json.NewDecoder(out); acks.Decode(&a) == nil; begun() {
						j.note(a)
					}
					wait()
				})
			}
			busy.Wait()
			for _, kill := range kills {
				time.Sleep(rand.N(80 * time.Millisecond))
				kill()
			}
			reaped.Wait()
		}
		t.Logf("%d rounds, %d kills", rounds, 2*rounds)
		j.playAll(t, at.open(t))
		j.audit(t, at)
	})
}
