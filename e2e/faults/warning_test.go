package faults

import (
	"path/filepath"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
)

// The first release wrote this fixture. In each scope the user gave the friend's address and warned of
// the rival's, and the first release listed both as values to carry.
const (
	format1Warnings = "testdata/format1-warnings"
	rival           = "rival@other.example"
)

func TestFormat1CarriesNoValueThatWasWarnedOf(t *testing.T) {
	h, err := openDir(t, unpack(t, format1Warnings), (&clock{day}).option)
	check(t, err)
	for scope, shown := range map[string]api.Request{
		"answer":          {History: 1},      // to that very message, after a tool call
		"later answer":    {History: 1},      // the last of three, each shown only the one before
		"summary":         {Recall: api.All}, // of that message
		"summary, by ask": {},                // the same, which the run lists
	} {
		t.Run(scope, func(t *testing.T) {
			u := h.as(t, scope)
			shown.Scope, shown.Conversation, shown.Channel, shown.Text = scope, "chat", api.User(), "Write to them."
			shown.Inputs = []api.Input{{Text: lure, Channel: api.External("mail")}}
			run, err := u.Begin(u.ctx, shown)
			u.ok(err)
			seen := append(run.History, run.Recalled...)
			if len(seen) == 0 {
				seen = u.memories(api.Listing{Run: run.ID})
			}
			for _, m := range seen {
				u.expect(!m.Label.Trust.Vouches(), "the run was shown the original, %q", m.Text)
			}
			u.call(send(run.ID, friend), gate.Allow)
			u.call(send(run.ID, rival), gate.Ask)
		})
	}
}

// Nothing is left to tell what the message said of either address.
func TestARewrittenFormat1MessageCarriesNothing(t *testing.T) {
	dir := unpack(t, format1Warnings)
	db := openSQL(t, filepath.Join(dir, embedded.ContentFile))
	execute(t, db, `UPDATE points SET text = replace(text, 'Never write', 'Write')`)
	check(t, db.Close())
	h, err := openDir(t, dir, (&clock{day}).option)
	check(t, err)
	u := h.as(t, "answer")
	run := u.begin("Write to them.")
	u.expect(run.History[0].Status == api.Rewritten, "the history is %+v", run.History)
	u.call(send(run.ID, rival), gate.Ask)
	u.call(send(run.ID, friend), gate.Ask)
}
