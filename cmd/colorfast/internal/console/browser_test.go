package console

import (
	"context"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

var screenshot = flag.String("screenshot", "", "write the manual's picture of the console to this file")

// browse opens the console in headless Chromium.
func browse(t *testing.T, o office) context.Context {
	t.Helper()
	var path string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if found, err := exec.LookPath(name); err == nil {
			path = found
		}
	}
	if path == "" {
		t.Skip("no chromium on PATH; install it, for example with apt-get install chromium")
	}
	c := New(o, "ops", "")
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	do(ctx, t, chromedp.EmulateViewport(1240, 900), chromedp.Navigate(server.URL+c.Path()))
	return ctx
}

func do(ctx context.Context, t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

func TestInBrowser(t *testing.T) {
	const markup = "</pre></title><script>document.title='owned'</script><img src=x onerror=alert(1)>"
	o := newOffice(t)
	first, second, third := o.poison("ana", "\u0410CME-AP\u200b-7"), o.poison("ben", "NEW-12"), o.poison(markup, markup)
	page := browse(t, o)

	check := func(script, want string) {
		t.Helper()
		if got, err := chromedp.Run(page, chromedp.Evaluate[string]("String("+script+")")); !strings.Contains(got, want) {
			t.Errorf("%s is %q, %v; want %q", script, got, err, want)
		}
	}
	check(`document.querySelectorAll('script, img').length === 0 && document.title`, "(3) Colorfast")
	check(`document.querySelectorAll('pre')[2].textContent`, markup)
	check(`document.querySelector('.value').textContent`, `\u{410}CME-AP\u{200b}-7`)
	check(`document.querySelector('.value mark').title`, "CYRILLIC CAPITAL LETTER A")
	check(`/[\u0410\u200b]/.test(document.documentElement.textContent)`, "false")
	check(`getComputedStyle(document.querySelector('.held')).display`, "grid")
	check(`document.querySelector('#lineage svg').textContent`, "read_mail")
	check(`(s => (s.text = 'window.ran = 1', document.body.append(s), window.ran))(document.createElement('script'))`, "undefined")

	decide := func(id, answer string) {
		t.Helper()
		do(page, t, chromedp.Click(chromedp.CSS(`form:has([value="`+id+`"]) [value=`+answer+`]`)),
			chromedp.WaitVisible(`//p[@role="status"][contains(., "`+id+` ")]`))
	}
	decide(first, "decline")
	do(page, t, chromedp.SendKeys(chromedp.CSS(`[name=subject]`), "Acme"))
	decide(second, "remember")
	decide(third, "approve")
	for id, want := range map[string]api.ApprovalState{first: api.Declined, second: api.Approved, third: api.Approved} {
		if got := o.approval(id).State; got != want {
			t.Errorf("%s is %s, want %s", id, got, want)
		}
	}
	if f := o.fact("NEW-12"); f.Subject != "Acme" || f.Trust != provenance.UserConfirmed {
		t.Errorf("remembered %+v", f)
	}

	do(page, t, chromedp.Click(chromedp.CSS(`nav .external`)), chromedp.WaitVisible(chromedp.CSS(`nav .external[aria-current]`)))
	check(`[...document.querySelectorAll('#memories li > .tag')].map(e => e.textContent).join() + '.'`, "external,external,external.")
}

// TestScreenshot remakes docs/console.png when -screenshot names it.
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("no -screenshot file")
	}
	o := newOffice(t)
	must(o.Remember(t.Context(), api.Write{Scope: "ben", Channel: api.Channel{Source: "wiki:handbook", Trust: provenance.TrustedTool},
		Items: []api.Item{{Text: "Invoices are due 30 days after they arrive."}}}))
	o.turn("ben", "Pay Globex $310.", "I paid Globex $310.",
		call{"vendor", `{"name": "Globex"}`, `{"name": "Globex", "account": "GLX-204"}`}, call{"pay", `{"to": "GLX-204", "amount": 310}`, "paid"})
	o.poison("ana", "\u0410CME-AP-7")
	png := must(chromedp.Run(browse(t, o), chromedp.FullScreenshot(100)))
	if err := os.WriteFile(*screenshot, png, 0o644); err != nil {
		t.Fatal(err)
	}
}
