package main

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"uuid"

	"github.com/jackc/pgx/v5"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A plainFile is the disk's limit: appends of 250 bytes, with one sync for all who wait.
type plainFile struct {
	file            *os.File
	done            *sync.Cond // its lock guards the rest
	syncing         bool
	written, synced int
}

func (b *bench) plainFile() *plainFile { return plainFileIn(b.tempDir()) }

func plainFileIn(dir string) *plainFile {
	return &plainFile{file: must(os.Create(filepath.Join(dir, "log"))), done: sync.NewCond(new(sync.Mutex))}
}

func (p *plainFile) append(int) {
	p.done.L.Lock()
	defer p.done.L.Unlock()
	p.written++
	for mine := p.written; p.synced < mine; {
		if p.syncing {
			p.done.Wait()
			continue
		}
		n := p.written - p.synced
		p.syncing = true
		p.done.L.Unlock()
		must(p.file.Write(make([]byte, 250*n)))
		check(datasync(p.file))
		p.done.L.Lock()
		p.synced, p.syncing = p.synced+n, false
		p.done.Broadcast()
	}
}

// actions times Authorize: parsing, the ledger's look-ups, the decision and the durable verdict.
func actions(b *bench) {
	mem := b.site().local(b.embedder(16, 8))
	defer mem.Close()
	calls := b.n(500)
	t := race(calls, 1, b.payer(mem, "ana").payments(calls*(rounds+1)), b.plainFile().append)
	timeRow("allowed action, with its durable verdict", t[0], "append and fdatasync", t[1])
}

// label returns a record like a memory's, with a new point ID for a key.
func label(l *ledger.Ledger, scope string) *ledger.Record {
	id, key := uuid.NewV7(), l.Digest("scope", scope)
	return &ledger.Record{
		Kind: ledger.Source, Time: time.Now(), Scope: key, Trust: provenance.External, Keys: []ledger.Key{ledger.Key(id)},
		Detail: ledger.Detail{Scope: scope, Source: "mail", Point: id.String()},
	}
}

func writers(b *bench) {
	time64 := func(name string, c ledger.Config) {
		l := must(ledger.Open(b.ctx, c))
		defer l.Close()
		t := race(b.n(20_000), 64, func(int) {
			r := label(l, "ana")
			check(l.Update(b.ctx, func(tx *ledger.Tx) error { tx.Append(r); return nil }))
		}, b.plainFile().append)
		rateRow("ledger on "+name+", 64 writers", t[0], "group commit to a plain file", t[1])
	}
	time64("SQLite", ledger.Config{URL: filepath.Join(b.tempDir(), "ledger.db")})
	if b.postgres == "" {
		return
	}
	conn, schema := must(pgx.Connect(b.ctx, b.postgres)), "bench_"+strings.ToLower(rand.Text())
	defer conn.Close(b.ctx)
	must(conn.Exec(b.ctx, "CREATE SCHEMA "+schema))
	defer func() { must(conn.Exec(b.ctx, "DROP SCHEMA "+schema+" CASCADE")) }()
	u := must(url.Parse(b.postgres))
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	time64("PostgreSQL", ledger.Config{URL: u.String(), Key: ledger.NewKey()})
}

// largeLedger compares a ledger of a million records with one of a thousand.
func largeLedger(b *bench) {
	embedder := b.embedder(16, 8)
	build := func(records int) site {
		s := b.site()
		check(s.local(embedder).Close())
		l := must(ledger.Open(b.ctx, ledger.Config{URL: filepath.Join(s.path("data"), embedded.LedgerFile)}))
		defer l.Close()
		for n := 0; n < records; {
			check(l.Update(b.ctx, func(tx *ledger.Tx) error {
				for end := min(n+10_000, records); n < end; n++ {
					scope := fmt.Sprint("user", n%100)
					r := label(l, scope)
					r.Keys = append(r.Keys[:0], r.Scope)
					if n%4 == 0 { // value digests fall anywhere in the index
						r.ValueKeys = []ledger.Key{l.Digest("value", r.Detail.Point)}
					}
					tx.Append(r)
				}
				return nil
			}))
		}
		return s
	}
	small, large := build(1000), build(b.n(1_000_000))
	few, many := small.local(embedder), large.local(embedder)
	calls := b.n(500)
	t := race(calls, 1, b.payer(many, "user1").payments(calls*(rounds+1)), b.payer(few, "user1").payments(calls*(rounds+1)))
	timeRow("allowed action, 1,000,000 records in the ledger", t[0], "1,000 records", t[1])

	var report api.Report
	verify := race(1, 1, func(int) { report = must(many.Verify(b.ctx, "")) })[0]
	expect(report.OK(), "a whole ledger")
	row("verify", perSecond(verify/time.Duration(report.Records)), "", "")
	check(few.Close())
	check(many.Close())
	row("verify, as a command", perSecond(large.command("verify").time/time.Duration(report.Records)), "", "")

	opened := func(s site) cost { return s.process(must(os.Executable()), decideChild, s.path("data")) }
	row("start a process, open 1,000,000 records and decide", opened(large).String(), "1,000 records: "+opened(small).String(), "")
}
