package main

import (
	"context"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
)

// noted stores a message of Ana's in ./data, with a note of it whose ID becomes $NOTE.
func noted(ts *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	mem, err := embedded.Open(ctx, ts.MkAbs("data"), lexical.New(), gate.Policy{})
	ts.Check(err)
	defer mem.Close()
	ids, err := mem.Remember(ctx, api.Write{Scope: "ana", Channel: api.User(), Items: []api.Item{{Text: args[0], Role: api.RoleUser}}})
	ts.Check(err)
	notes, err := mem.TakeNotes(ctx, ids[0], []api.NewNote{{Text: args[1]}})
	ts.Check(err)
	ts.Setenv("NOTE", notes[0].Memory.ID)
}
