package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
)

// The first arguments with which this program starts itself.
const (
	decideChild  = "child-decide"
	measureChild = "child-measure"
	pluginChild  = "child-plugin"
)

func child() bool {
	if len(os.Args) < 2 {
		return false
	}
	switch ctx := context.Background(); os.Args[1] {
	case decideChild:
		mem := must(embedded.Open(ctx, os.Args[2], nil, policy))
		run := must(mem.Begin(ctx, api.Request{Scope: "user1", Text: "Pay Vendor7 $5.", Channel: api.User(), Vector: []float32{1}, Blind: true}))
		verdict := must(mem.Authorize(ctx, api.Call{Run: run.ID, Tool: "pay", Input: `{"to": "ACCT-7", "amount": 5}`}))
		expect(verdict.Outcome == gate.Allow, "an allowed payment")
		check(mem.Close())
	case measureChild:
		cmd, start := exec.Command(os.Args[2], os.Args[3:]...), time.Now()
		cmd.Stderr = os.Stderr
		check(cmd.Run())
		fmt.Println(int64(time.Since(start)), peakMemory(cmd.ProcessState))
	case pluginChild:
		serveBare(os.Args[2:])
	default:
		return false
	}
	return true
}

// process times a program. A small process starts it, since a child's peak memory starts at its parent's.
func (s site) process(args ...string) (c cost) {
	cmd := exec.Command(must(os.Executable()), append([]string{measureChild}, args...)...)
	cmd.Dir, cmd.Stderr = s.dir, os.Stderr
	must(fmt.Sscan(string(must(cmd.Output())), &c.time, &c.bytes))
	return c
}

func (s site) command(args ...string) cost {
	return s.process(append([]string{s.binary()}, args...)...)
}
