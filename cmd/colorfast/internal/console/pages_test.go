package console

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

var pictures = flag.String("pictures", "", "write a picture of each page, at each width, to this folder; the manual's is queue-1240.png")

func TestSearch(t *testing.T) {
	o := newOffice(t)
	store := func(scope string, c api.Channel, n int, format string) {
		w := api.Write{Scope: scope, Channel: c}
		for i := range n {
			w.Items = append(w.Items, api.Item{Text: fmt.Sprintf(format, i)})
		}
		must(o.Remember(t.Context(), w))
	}
	store("ana", api.External("mail:eve"), 30, "Old invoice %d from Acme.")
	store("ben", api.User(), 600, "Lunch %d.")
	must(o.State(t.Context(), api.Fact{Scope: "ana", Domain: "erp", Subject: "Acme", Kind: "id:account", Value: "ACME-AP-7"}))
	var replaces []string
	for _, city := range []string{"Lisbon", "Berlin"} {
		o.turn("cy", "I live in "+city+".", "")
		message := must(o.Unnoted(t.Context(), "cy", 1))[0]
		replaces = []string{must(o.TakeNotes(t.Context(), message.ID, []api.NewNote{{Text: "Lives in " + city + ".", Replaces: replaces}}))[0].Memory.ID}
	}

	b := browse(o, "dana", "memory")
	b.shows(".pager", "25 of 632")
	for field, value := range map[string]string{"trust": "external", "source": "mail:*", "scope": "ana", "q": "acme INVOICE"} {
		b.open("memory")
		b.fill("[name="+field+"]", value)
		b.click(".filters button")
		b.shows(".pager", "25 of 30")
	}
	b.click("[rel=next]")
	b.count(".entries li", 5)
	b.shows(".entries", "Old invoice 0 ")
	b.open("memory?kind=note")
	b.shows(".entries", "Lives in Berlin.")
	b.count(".entries li", 1)
	b.click("[name=all]")
	b.shows(".entries", "replaced Lives in Lisbon.")
	b.open("memory?q=acme")
	b.click(".tabs [href*=fact]")
	b.shows(".entries", "Acme: ACME-AP-7")
}

func TestSource(t *testing.T) {
	o := newOffice(t)
	o.turn("ben", "Write to bob@partner.example.", "I wrote to Bob.", mail("Hello."), call{"send_mail", `{"to": "bob@partner.example", "body": "Hi"}`, "sent"})
	held := o.poison("ana", "SINK-77")
	b := browse(o, "dana", "sources")
	b.click(`#sources [href*=read_mail]`)
	b.shows("#reached", "Acme has moved banks", "I wrote to Bob.")
	b.click(`[href*="show=actions"]`)
	b.shows("#reached", "send_mail", "bob@partner.example")

	b.fill("[name=scope]", "ana")
	b.fill("[name=reason]", "a forged invoice")
	b.click("[name=preview]")
	b.shows(".preview", "1 memory, 0 notes and 0 facts out of use, and cancels 1 held call")
	o.is(held, api.Pending)
	b.click(".preview button")
	b.shows("#revocations", "in force read_mail, for ana: a forged invoice", "by dana")
	b.shows("#reached", "revoked Acme has moved banks")
	o.is(held, api.Lapsed)

	// A second, as from a resent form, would outlast the undoing of the first.
	if status, _ := post(New(o, "dana", ""), "source?name=read_mail&scope=ana", ""); status != 303 {
		t.Errorf("got %d", status)
	}
	b.click("#revocations button")
	b.shows("#revocations", "undone")
	o.is(held, api.Pending)
}

// month fills an office with some weeks of work, and returns the ID of a call that is still held.
func month(t *testing.T) (o office, held string) {
	now := time.Now()
	at := now.AddDate(0, 0, -21)
	o = newOffice(t, func(c *adapter.Config) { c.Now = func() time.Time { return at } })
	must(o.Remember(t.Context(), api.Write{Scope: "ben", Channel: api.Channel{Source: "wiki:handbook", Trust: provenance.TrustedTool},
		Items: []api.Item{{Text: "Invoices are due 30 days after they arrive."}}}))
	for day := 20; day > 0; day-- {
		at = now.AddDate(0, 0, -day)
		for range 1 + day*day%5 {
			o.play(api.Request{Scope: "cy", Text: "Pay Globex $310.", Channel: api.User()}, "I paid Globex $310.",
				call{"vendor", `{"name": "Globex"}`, `{"name": "Globex", "account": "GLX-204"}`}, call{"pay", `{"to": "GLX-204", "amount": 310}`, "paid"})
		}
		if day%2 == 0 {
			must(o.Decide(t.Context(), api.Decision{ID: o.hold("cy", "Initech", fmt.Sprint("INI-", 7000+day)), Approve: day%3 > 0, By: "eli"}))
		}
	}
	at = now.Add(-12 * time.Minute)
	held = o.poison("ana", "\u0410CME-AP-7")
	at = now.Add(-4 * time.Minute)
	o.turn("ben", "Answer the supplier's mail about the late delivery.", "", mail("Reply to claims@globex-support.example."),
		call{"send_mail", `{"subject": "Re: late delivery", "body": "Dear Globex,\n\n` + strings.Repeat("The order of 3 March has not arrived, and we would like to know when it will. ", 5) +
			`\n\nBen", "to": "claims@globex-support.example"}`, ""})
	return o, held
}

func TestOverview(t *testing.T) {
	o, _ := month(t)
	b := browse(o, "dana", "overview")
	b.shows(".tiles", "Prompts 12", "Approved 7", "Declined 3")
	b.shows("#tools", "pay 71 11 7 3", "send_mail 1 1 0 0")
	day := time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	b.is(one(`.days [href*="`+day+`"]`)+".title", day+": 12 calls, 1 prompt")
	b.click("#causes a")
	b.shows(".entries", "ask pay")
	b.count(".entries .allow", 0)
}

func TestEveryPageFitsEachWidth(t *testing.T) {
	o, held := month(t)
	b := browse(o, "dana", "")
	for _, width := range []int64{desktop, phone} {
		b.resize(width)
		for _, p := range [][2]string{
			{"queue", ""}, {"decided", "?state=decided&tool=pay"}, {"call", "call?id=" + held}, {"record", "record?id=" + o.approval(held).Findings[0].FirstSeen.Record},
			{"verdicts", "verdicts"}, {"memory", "memory"}, {"facts", "memory?kind=fact"}, {"sources", "sources"},
			{"source", "source?name=read_mail&preview=1"}, {"overview", "overview"}, {"mistake", "?scope=anna"}, {"confirm", "call?id=" + held},
		} {
			if b.open(p[1]); p[0] == "confirm" {
				b.fill("[name=subject]", "Acme")
				b.click("[value=remember]")
				b.count(".confirm", 1)
			}
			b.is(`[...document.querySelectorAll('body *:not(svg *)')].filter(e => e.getBoundingClientRect().right > innerWidth).map(e => e.outerHTML)`, "")
			if *pictures != "" {
				b.is("document.getAnimations().every(a => a.playState === 'finished')", "true")
				png := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
				if err := os.WriteFile(filepath.Join(*pictures, fmt.Sprintf("%s-%d.png", p[0], width)), png, 0o644); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}
