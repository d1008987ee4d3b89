package console

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/colorfast/colorfast/internal/testkit/browsertest"
)

const desktop, phone = 1240, 390

var closeBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { closeBrowser() }()
	m.Run()
}

// browser starts the one headless Chromium that the tests share. It returns nil if there is none.
var browser = sync.OnceValue(func() context.Context {
	ctx, stop := browsertest.Start()
	if closeBrowser = stop; ctx != nil {
		if err := chromedp.Do(ctx); err != nil {
			panic(err)
		}
	}
	return ctx
})

// A tab is an operator at the console.
type tab struct {
	ctx    context.Context
	t      testing.TB
	server *httptest.Server
	home   string
}

// browse serves a console for an operator, and opens one of its pages.
func browse(o office, by, address string) tab {
	t := o.t
	if browser() == nil {
		t.Skip(browsertest.Missing)
	}
	c := New(o, by, "")
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	ctx, cancel := chromedp.NewContext(browser())
	t.Cleanup(cancel)
	b := tab{ctx, t, server, server.URL + c.Path()}
	b.resize(desktop)
	b.open(address)
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) resize(width int64) { b.do(chromedp.EmulateViewport(width, 900)) }

func (b tab) open(address string) { b.do(chromedp.Navigate(b.home + address)) }

// await waits until a script's value, as text, passes a test, and returns it.
func (b tab) await(script, want string, ok func(string) bool) string {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
		if err == nil && ok(got) {
			return got
		} else if time.Since(start) > 45*time.Second {
			b.t.Fatalf("%s is %q, %v; want %q", script, got, err, want)
		}
	}
}

func (b tab) is(script, want string) {
	b.t.Helper()
	b.await(script, want, func(got string) bool { return got == want })
}

// shows waits until an element's visible text has each of some parts.
func (b tab) shows(selector string, parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		b.await(one(selector)+".innerText", part, func(got string) bool { return strings.Contains(strings.Join(strings.Fields(got), " "), part) })
	}
}

func (b tab) count(selector string, want int) {
	b.t.Helper()
	b.is(fmt.Sprintf("document.querySelectorAll(%q).length", selector), fmt.Sprint(want))
}

// lists waits until the queue has just these calls, in order.
func (b tab) lists(ids ...string) {
	b.t.Helper()
	b.is(`[...document.querySelectorAll('#queue article')].map(e => e.id)`, strings.Join(ids, ","))
}

func one(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// aim scrolls to an element, waits until the pointer can hit it, and returns where.
func (b tab) aim(selector string) (x, y float64) {
	b.t.Helper()
	b.front()
	at := b.await(`(e => {
		e.scrollIntoView({block: 'nearest'});
		const r = e.getClientRects()[0], x = r.x + r.width/2, y = r.y + r.height/2;
		return document.readyState === 'complete' && e.contains(document.elementFromPoint(x, y)) ? x + ' ' + y : '';
	})(`+one(selector)+`)`, "a place to click", func(got string) bool { return got != "" })
	must(fmt.Sscan(at, &x, &y))
	return x, y
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.aim(selector)))
}

// fill sets a field or a menu.
func (b tab) fill(selector, value string) {
	b.t.Helper()
	b.is(fmt.Sprintf("(e => (e.value = %q, e.value))(%s)", value, one(selector)), value)
}

func (b tab) front() { must(chromedp.Call(b.ctx, cdppage.BringToFront, cdp.Empty{})) }

func (b tab) press(keys string) {
	b.front()
	b.do(chromedp.KeyEvent(keys))
}
