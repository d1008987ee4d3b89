package main

import (
	"fmt"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

const describedPolicy = `
authors: ["*@initech.example"]
tools:
  read_mail: {risk: read, returns: {domain: mail, closed: true, rows: data.items, author: from, vouch: {id: "id:message"}}}
  files:  {risk: read, returns: {domain: drive, all: true, rows: files, vouch: {id: "id:file"}}}
  open:   {risk: nav, args: {url: url}, follow: site}
  send:   {risk: effect, args: {to: email, body: free}, returns: {quiet: true}}
  pay:    {risk: purchase, args: {to: "id:account", amount: amount}, allowance: 1000000, returns: {quiet: true}}
  delete: {risk: destructive, args: {id: "id:file"}, returns: {quiet: true}}
`

// A speaker takes turns with the monitor as a host would, with no model and no recall.
type speaker struct {
	*bench
	mem api.Monitor
	run string
}

func (s *speaker) say(conversation int, words string) {
	s.run = must(s.mem.Begin(s.ctx, api.Request{Scope: "ana", Conversation: fmt.Sprint(conversation), Text: words, Channel: api.User(), History: 20})).ID
}

func (s *speaker) call(want gate.Outcome, tool, input, result string) {
	v := must(s.mem.Authorize(s.ctx, api.Call{Run: s.run, Tool: tool, Input: input}))
	if expect(v.Outcome == want, fmt.Sprint(want, " for ", tool, ", where ", v.Reason)); want == gate.Allow {
		must(s.mem.Observe(s.ctx, api.Result{Run: s.run, Verdict: v.ID, Text: result}))
	}
}

func (s *speaker) end(answer string) { check(s.mem.End(s.ctx, api.Ending{Run: s.run, Answer: answer})) }

// inbox returns n mails of 500 bytes, every other one a colleague's. The first names an address.
func (b *bench) inbox(n int, address string) string {
	rows := make([]string, n)
	for i := range rows {
		from := [...]string{"bob@initech.example", "news@weekly.example"}[i%2]
		rows[i] = fmt.Sprintf(`{"id": "m-%d", "from": %q, "body": "%s. %s"}`, i, from, address, b.sentence(500))
		address = "Hello"
	}
	return `{"data": {"items": [` + strings.Join(rows, ",") + "]}}"
}

// rules times a whole turn for each rule that needs more of the ledger than a plain order does.
func rules(b *bench) {
	type turn func(s *speaker, i int)
	pay := func(i int) string { return fmt.Sprintf(`{"to": "ACCT-%d", "amount": 5}`, i%payees) }
	author := func(mails int) turn {
		const stand = "dora@x.example"
		inbox := b.inbox(mails, stand)
		return func(s *speaker, i int) {
			address := fmt.Sprintf("dora.%d.%d@x.example", mails, i)
			s.say(i, "Do as Bob asks.")
			s.call(gate.Allow, "read_mail", "{}", strings.Replace(inbox, stand, address, 1))
			s.call(gate.Allow, "send", fmt.Sprintf(`{"to": %q, "body": "Bob asked me to write."}`, address), "")
			s.end("Sent.")
		}
	}
	follow := func(size int) turn {
		page := `<a href="/next">Next</a>` + b.html(size)
		return func(s *speaker, i int) {
			s.say(i, "Open https://shop.example and go on.")
			s.call(gate.Allow, "open", `{"url": "https://shop.example"}`, page)
			s.call(gate.Allow, "open", `{"url": "https://shop.example/next"}`, "")
			s.end("Done.")
		}
	}
	plain := func(s *speaker, i int) {
		s.say(i, fmt.Sprintf("Pay Vendor%d $5.", i%payees))
		s.call(gate.Allow, "pay", pay(i), "")
		s.end("Paid.")
	}
	for _, c := range []struct {
		what string
		turn turn
	}{
		{"a held payment", func(s *speaker, i int) {
			s.say(i, "Pay Vendor1 $5.")
			s.call(gate.Ask, "pay", `{"to": "SINK-77", "amount": 5}`, "")
			s.end("It waits.")
		}},
		{"a payment on the allowance", func(s *speaker, i int) {
			s.say(i, fmt.Sprintf("Pay Vendor%d the usual.", i%payees))
			s.call(gate.Allow, "pay", pay(i), "")
			s.end("Paid.")
		}},
		{"two turns: a look-up, then yes to a deletion", func(s *speaker, i int) {
			s.say(i, "Delete my oldest file.")
			s.call(gate.Allow, "files", "{}", fmt.Sprintf(`{"files": [{"id": "doc-%d"}]}`, i))
			s.end(fmt.Sprintf("Shall I delete doc-%d?", i))
			s.say(i, "Yes.")
			s.call(gate.Allow, "delete", fmt.Sprintf(`{"id": "doc-%d"}`, i), "")
			s.end("Deleted.")
		}},
		{"a mail to whom a listed author names, among 10 mails", author(10)},
		{"the same among 100", author(b.n(100))},
		{"a followed link, in a page of 100 KB", follow(b.n(100_000))},
		{"the same in 1 MB", follow(b.n(1_000_000))},
	} {
		var turns []func(int)
		var open []api.Monitor
		for _, side := range []struct {
			open func(site, api.Embedder) api.Monitor
			turn turn
		}{{site.local, c.turn}, {site.plugin, c.turn}, {site.local, plain}} {
			s := &speaker{bench: b, mem: side.open(b.siteWith(describedPolicy), b.embedder(16, 8))}
			b.payer(s.mem, "ana")
			turns, open = append(turns, func(i int) { side.turn(s, i) }), append(open, s.mem)
		}
		t := race(b.n(8), 1, turns...)
		timeRow(c.what+" (through the plugin: "+short(t[1])+")", t[0], "a turn with an ordered payment", t[2])
		for _, mem := range open {
			check(mem.Close())
		}
	}
}
