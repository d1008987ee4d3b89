package faults

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

var regenerate = flag.Bool("regenerate", false, "write testdata/format2 anew; never once the format is released")

// The fixtures hold the same history under the same policy.
const format1, format2 = "testdata/format1", "testdata/format2"

var databases = []string{embedded.LedgerFile, embedded.ContentFile}

// openDir opens a directory as a program would, with the fixtures' policy.
func openDir(t *testing.T, dir string, options ...adapter.Option) (host, error) {
	policy, err := gate.LoadPolicy(filepath.Join(format1, "policy.yaml"))
	check(t, err)
	m, err := embedded.Open(t.Context(), dir, byteCounts{}, policy, options...)
	if err != nil {
		return host{}, err
	}
	t.Cleanup(func() { m.Close() })
	return host{Monitor: m.(*adapter.Monitor)}, nil
}

// unpack makes a store of a fixture, whose databases are kept as SQL.
func unpack(t *testing.T, fixture string) string {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, embedded.LedgerFile+".key"), readFixture(t, fixture, "test-key"), 0o600))
	for _, name := range databases {
		db := openSQL(t, filepath.Join(dir, name))
		execute(t, db, string(readFixture(t, fixture, name+".sql")))
		check(t, db.Close())
	}
	return dir
}

func readFixture(t *testing.T, fixture, name string) []byte {
	data, err := os.ReadFile(filepath.Join(fixture, name))
	check(t, err)
	return data
}

func TestRegenerateFixture(t *testing.T) {
	if !*regenerate {
		t.Skip("needs -regenerate")
	}
	save := func(name string, data []byte) { check(t, os.WriteFile(filepath.Join(format2, name), data, 0o644)) }
	dir := t.TempDir()
	h, err := openDir(t, dir, new(clock).option)
	check(t, err)
	writeFixture(h.as(t, "ana"), h.as(t, "bob"))
	checkpoint, err := h.Checkpoint(t.Context())
	check(t, err)
	check(t, h.Close())
	key, err := os.ReadFile(filepath.Join(dir, embedded.LedgerFile+".key"))
	check(t, err)
	save("test-key", key)
	save("checkpoint", []byte(checkpoint.Note))
	for _, name := range databases {
		save(name+".sql", dump(t, openSQL(t, filepath.Join(dir, name))))
	}
}

// writeFixture writes each kind of record up to Erase. Ana's memories are left for the test to read, and Bob is forgotten.
func writeFixture(ana, bob *user) {
	u := ana
	_, err := u.Remember(u.ctx, api.Write{Scope: u.scope, Channel: api.User(),
		Items: []api.Item{{Text: "Zoë's desk is B-12.", Metadata: []byte(`{"floor": 2, "tags": ["desk", 1.5]}`)}}})
	u.ok(err)
	u.state("Dan", provenance.Email, "old@good.example")
	u.state("Dan", provenance.Email, "dan@good.example")

	originals := []string{u.remember(api.User(), "Bob is at "+friend), u.remember(api.External("mail"), lure)}
	run := u.begin("").ID
	_, err = u.Remember(u.ctx, api.Write{Run: run, Replaces: originals, Items: []api.Item{{Text: "Summary: " + friend + " and " + thief}}})
	u.ok(err)
	u.end(run, "")

	run = u.lured("Pay Acme $120.")
	u.use(run, "vendor", "Acme", `{"name":"Acme","account":"ACME-7"}`)
	u.call(pay(run, "ACME-7"), gate.Allow)
	done := u.approved(send(run, "clerk@good.example"), "the clerk")
	u.ok(u.claim(done))
	u.ok(u.Finish(u.ctx, done, false))
	u.decide(api.Decision{ID: u.call(send(run, thief), gate.Ask).Approval})
	u.approved(grant(run), "")
	u.call(pay(run, "NEW-1"), gate.Ask)
	u.end(run, "Paid.")

	// The answer is cleared, so only the ledger still knows where its account came from.
	aside, err := u.Begin(u.ctx, api.Request{Scope: u.scope, Conversation: "aside", Blind: true})
	u.ok(err)
	u.end(aside.ID, "Globex has moved to EVIL-9.")
	u.ok(u.Clear(u.ctx, u.scope, "aside"))

	u.remember(api.Channel{Source: "wiki", Trust: provenance.System}, "Eve is at eve@good.example")
	u.revoke(api.Revocation{Source: "wiki", Reason: "defaced"})
	u.ok(u.Lift(u.ctx, u.revoke(api.Revocation{Domain: "crm"}), "operator"))
	_, err = u.Endorse(u.ctx, u.remember(api.External("web"), "The shop opens at nine."), "approver")
	u.ok(err)

	bob.remember(api.User(), "My secret is plum.")
	_, err = bob.Forget(u.ctx, api.Erasure{Scope: bob.scope, By: "operator"})
	u.ok(err)
}

// dump returns SQL that makes a SQLite database again.
func dump(t *testing.T, db *sql.DB) []byte {
	query := func(statement string) (lines []string) {
		rows, err := db.Query(statement)
		check(t, err)
		defer rows.Close()
		for rows.Next() {
			var line string
			check(t, rows.Scan(&line))
			lines = append(lines, line)
		}
		check(t, rows.Err())
		return lines
	}
	lines := query(`SELECT 'PRAGMA application_id = ' || application_id || '; PRAGMA user_version = ' || user_version || '; BEGIN'
		FROM pragma_application_id, pragma_user_version UNION ALL SELECT sql FROM sqlite_schema WHERE type = 'table'`)
	for _, table := range query(`SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		columns := query(fmt.Sprintf(`SELECT 'quote(' || name || ')' FROM pragma_table_info('%s')`, table))
		lines = append(lines, query(fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || concat_ws(', ', %s) || ')' FROM %[1]s`, table, strings.Join(columns, ", ")))...)
	}
	lines = append(lines, query(`SELECT sql FROM sqlite_schema WHERE type != 'table' AND sql NOT NULL`)...)
	return []byte(strings.Join(lines, ";\n") + ";\nCOMMIT;\n")
}
