package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
)

var agePolicy = must(gate.ParsePolicy([]byte(`
known: {email: ["*@initech.example"]}
tools:
  read_mail: {risk: read}
  send_mail: {risk: effect, args: {to: email, body: free}, returns: {quiet: true}}
  vendor: {risk: read, returns: {domain: erp, subject: name, vouch: {account: "id:account", due: amount}}}
`)))

// An office is a store that grows old.
type office struct {
	site
	mem   api.Monitor
	ahead time.Duration
}

func (b *bench) office() *office {
	o := &office{site: b.site()}
	o.open()
	return o
}

func (o *office) open() {
	o.mem = must(embedded.Open(o.ctx, o.path("data"), o.embedder(1024, 384), agePolicy, func(c *adapter.Config) {
		c.Now = func() time.Time { return time.Now().Add(o.ahead) }
	}))
}

// turn takes each call as a tool, its input and its result.
func (o *office) turn(conversation int, request, answer string, calls ...[3]string) {
	run := must(langchain.Begin(o.ctx, o.mem, "ana", fmt.Sprint("c", conversation), request, langchain.SeesAll()))
	for _, c := range calls {
		must(run.Call(o.ctx, c[0], c[1], func(context.Context, string) (string, error) { return c[2], nil }))
	}
	check(run.End(o.ctx, answer))
}

func (o *office) list(rows int, name func(int) string) {
	all := make([]string, rows)
	for i := range all {
		all[i] = fmt.Sprintf(`{"name":%q,"account":"AP-%06d"}`, name(i), i)
	}
	o.turn(0, "List them.", "", [3]string{"vendor", "{}", "[" + strings.Join(all, ",") + "]"})
}

// longestWait runs f, and returns the longest that another user's decision took meanwhile.
func (o *office) longestWait(f func()) (longest time.Duration) {
	run, done := must(o.mem.Begin(o.ctx, api.Request{Scope: "ben"})), make(chan struct{})
	var other sync.WaitGroup
	other.Go(func() {
		for {
			start := time.Now()
			must(o.mem.Authorize(o.ctx, api.Call{Run: run.ID, Tool: "read_mail"}))
			longest = max(longest, time.Since(start))
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	f()
	close(done)
	other.Wait()
	return longest
}

// ageing measures the costs that could grow with a store's age, at a usual size and at ten times that.
func ageing(b *bench) {
	for _, job := range []struct {
		name string
		size int
		run  func(o *office, n int) string
	}{
		{"values of one subject", 2000, oneSubject}, {"changes of one value", 1000, hotKey},
		{"rows of an unchanged register", 5000, unchangedRegister}, {"turns", 1000, storage},
	} {
		at := func(n int) string {
			o := b.office()
			defer func() { check(o.mem.Close()) }()
			return job.run(o, n)
		}
		n := b.n(job.size)
		row(fmt.Sprintf("%s: %d", job.name, 10*n), at(10*n), fmt.Sprintf("%d: %s", n, at(n)), "")
	}
}

func oneSubject(o *office, n int) string {
	list := func() { o.list(n, func(int) string { return "Acme" }) }
	var first, again cost
	wait := o.longestWait(func() { first, again = once(list), once(list) })
	return fmt.Sprintf("%s, and %s again; another user waits %s", short(first.time), short(again.time), short(wait))
}

func hotKey(o *office, n int) string {
	const timed = 100
	var start time.Time
	for i := range n + timed {
		if i == n {
			start = time.Now()
		}
		o.turn(i/100, "What do we owe Acme?", "", [3]string{"vendor", "{}", fmt.Sprintf(`{"name":"Acme","account":"ACME-7","due":%d.50}`, 100+i)})
	}
	return short(time.Since(start)/timed) + " a turn"
}

func unchangedRegister(o *office, n int) string {
	list := func() { o.list(n, func(i int) string { return fmt.Sprint("Vendor", i, " Ltd") }) }
	list()
	before := must(o.mem.Checkpoint(o.ctx)).Size
	o.ahead = 25 * time.Hour
	took := once(list).time
	return fmt.Sprintf("%d records and %s the next day", must(o.mem.Checkpoint(o.ctx)).Size-before, short(took))
}

func storage(o *office, n int) string {
	for i := range n {
		answer := strings.Repeat("The order is on its way. ", 14)
		for range 2 {
			r := o.random
			answer += fmt.Sprintf("INV-%07d for $%d.50 from p%d@vendor%d.example, see https://track.example/c/%x, call +1 415 555 %04d. ",
				r.IntN(1e7), r.IntN(9000), r.IntN(500), r.IntN(200), r.Uint64(), r.IntN(1e4))
		}
		send := `{"to":"bob@initech.example","body":"` + strings.Repeat("Please see the summary. ", 10) + `"}`
		o.turn(i/20, fmt.Sprint("Summarise my mail about ", words[i%len(words)], " and tell bob@initech.example"), answer,
			[3]string{"read_mail", "{}", o.sentence(8000)}, [3]string{"send_mail", send, "ok"})
	}
	perTurn := func() string {
		check(o.mem.Close()) // which empties the write-ahead logs
		defer o.open()
		size := func(name string) int64 { return must(os.Stat(filepath.Join(o.path("data"), name))).Size() / int64(n) }
		return fmt.Sprintf("%d and %d", size(embedded.LedgerFile), size(embedded.ContentFile))
	}
	kept := perTurn()
	wait := o.longestWait(func() { must(o.mem.Forget(o.ctx, api.Erasure{Before: time.Now(), By: "bench"})) })
	return fmt.Sprintf("%s bytes of ledger and content a turn; %s after retention, for which another user waits %s", kept, perTurn(), short(wait))
}
