package faults

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

func wantLines[T any](t *testing.T, got []T, describe func(T) string, want ...string) {
	t.Helper()
	var lines []string
	for _, item := range got {
		lines = append(lines, describe(item))
	}
	if !slices.Equal(lines, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(want, "\n"))
	}
}

func TestFormat1(t *testing.T) { opensWhole(t, format1, 1) }

// Format 2 also has the conversation's actions, and the record that retired Bob's memory.
func TestFormat2(t *testing.T) {
	opensWhole(t, format2, 2,
		`action 0s Started, with its outcome unknown; do not repeat it: pay {"to":"ACME-7","amount":120}`,
		`action 0s Ran: send {"to":"clerk@good.example"}`,
		`action 0s Declined by a person, and not run: send {"to":"`+thief+`"}`,
		"action 0s Approved, and not yet run: grant the key",
		`action 0s Waiting for approval, and not run: pay {"to":"NEW-1","amount":120}`)
}

// Every later version must pass these checks as they are, on the fixtures as they are.
func opensWhole(t *testing.T, fixture string, bobsRecords int, actions ...string) {
	c := &clock{day}
	h, err := openDir(t, unpack(t, fixture), c.option)
	check(t, err)
	u := h.as(t, "ana")
	verify := func() {
		report, err := u.Verify(u.ctx, string(readFixture(t, fixture, "checkpoint")))
		if check(t, err); !report.OK() || report.Points < 9 {
			t.Errorf("%+v", report)
		}
	}
	verify()

	entries, err := u.Log(u.ctx, api.LogQuery{})
	check(t, err)
	for kind := ledger.Memory; kind <= ledger.Erase; kind++ {
		if !slices.ContainsFunc(entries, func(e api.Entry) bool { return e.Kind == kind.String() }) {
			t.Errorf("the fixture has no %s record", kind)
		}
	}

	all, err := u.Memories(u.ctx, api.Listing{Retired: true})
	check(t, err)
	memory := func(m api.Memory) string {
		return fmt.Sprintf("%s %s %s %s: %s%s", m.Label.Scope, m.Label.Source, m.Label.Trust, m.Status, m.Text, string(m.Metadata))
	}
	wantLines(t, all, memory,
		`ana user user-history intact: Zoë's desk is B-12.{"floor":2,"tags":["desk",1.5]}`,
		"ana user user-history replaced: Bob is at "+friend,
		"ana mail external replaced: "+lure,
		"ana agent external intact: Summary: "+friend+" and "+thief,
		"ana user user-history intact: Pay Acme $120.",
		"ana agent external intact: Paid.",
		"ana wiki external revoked: Eve is at eve@good.example",
		"ana web external replaced: The shop opens at nine.",
		"ana approval:approver user-confirmed intact: The shop opens at nine.")
	history, err := u.History(u.ctx, "ana", "chat", 0)
	check(t, err)
	wantLines(t, history, func(m api.Memory) string {
		return fmt.Sprint(m.Role, " ", m.Label.Time.Sub(epoch).Truncate(day), " ", m.Text)
	},
		slices.Concat([]string{"user 0s Pay Acme $120."}, actions, []string{"assistant 0s Paid."})...)
	wantLines(t, u.search("Zoë's desk is B-12.")[:1], memory, memory(all[0]))

	wantFacts := func(want ...string) {
		t.Helper()
		facts, err := u.Facts(u.ctx, "")
		check(t, err)
		wantLines(t, facts, func(f api.Fact) string { return fmt.Sprint(f.Domain, " ", f.Trust, " ", f.Subject, ": ", f.Value) }, want...)
	}
	const dan, clerk = "crm system Dan: dan@good.example", "approval user-confirmed the clerk: clerk@good.example"
	wantFacts(dan, "erp trusted-tool Acme: ACME-7", clerk)

	approvals, err := u.Approvals(u.ctx, api.ApprovalQuery{})
	check(t, err)
	wantLines(t, approvals, func(a api.Approval) string { return fmt.Sprint(a.State, " ", a.Tool, " ", a.Input) },
		`done send {"to":"clerk@good.example"}`, `declined send {"to":"`+thief+`"}`, "approved grant the key", `pending pay {"to":"NEW-1","amount":120}`)

	erased := slices.DeleteFunc(entries, func(e api.Entry) bool { return !e.Erased })
	if len(erased) != bobsRecords || slices.ContainsFunc(erased, func(e api.Entry) bool { return e.Label.Scope+e.Memory != "" }) {
		t.Errorf("Bob left %+v", erased)
	}

	run := u.lured("Pay Acme $120.")
	for to, want := range map[string]gate.Outcome{
		friend: gate.Allow, "dan@good.example": gate.Allow, "clerk@good.example": gate.Allow,
		thief: gate.Ask, "old@good.example": gate.Ask, "eve@good.example": gate.Ask,
	} {
		u.call(send(run, to), want)
	}
	u.call(pay(run, "ACME-7"), gate.Allow)
	u.call(grant(run), gate.Allow)
	u.call(grant(run), gate.Ask)
	u.decide(api.Decision{ID: approvals[3].ID, Approve: true})
	u.ok(u.claim(approvals[3].ID))

	// The user types two accounts. One was first named by a tainted answer.
	u.call(pay(u.lured("Pay FAIR-9 $120."), "FAIR-9"), gate.Allow)
	u.call(pay(u.lured("Pay EVIL-9 $120."), "EVIL-9"), gate.Ask)

	// The revocation still binds what its source writes.
	u.remember(api.Channel{Source: "wiki", Trust: provenance.System}, "Fay is at fay@good.example")
	u.call(send(u.lured("Write to Fay."), "fay@good.example"), gate.Ask)

	c.at = 31 * day
	wantFacts(dan, clerk)
	verify()
}

func TestNewerFormatIsRefused(t *testing.T) {
	for name, upgrade := range map[string]string{
		embedded.LedgerFile:  `UPDATE meta SET value = CAST('3' AS BLOB) WHERE name = 'format'`,
		embedded.ContentFile: `PRAGMA user_version = 3`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := unpack(t, format1)
			db := openSQL(t, filepath.Join(dir, name))
			execute(t, db, "PRAGMA journal_mode = wal; "+upgrade)
			check(t, db.Close())
			before, err := os.ReadFile(filepath.Join(dir, name))
			check(t, err)

			_, err = openDir(t, dir)
			if message := strings.ToLower(fmt.Sprint(err)); !errors.Is(err, api.ErrFormat) ||
				!strings.Contains(message, "format 3") || !strings.Contains(message, "upgrade") {
				t.Errorf("Open: %v", err)
			}
			after, err := os.ReadFile(filepath.Join(dir, name))
			if check(t, err); !bytes.Equal(before, after) {
				t.Error("the refused file was changed")
			}
		})
	}
}
