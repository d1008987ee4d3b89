package main

import (
	"context"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/plugin"
)

// swept CONFIG runs the command as a plugin until its schedule has erased every memory.
func swept(ts *testscript.TestScript, _ bool, args []string) {
	m, err := plugin.Launch(context.Background(), plugin.Config{ConfigFile: ts.MkAbs(args[0]), Embedder: lexical.New()})
	ts.Check(err)
	defer m.Close()
	for range 600 {
		left, err := m.Memories(context.Background(), api.Listing{})
		if ts.Check(err); len(left) == 0 {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("the schedule has left memories")
}
