package prose

import (
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

func TestLinks(t *testing.T) {
	for text, want := range map[string][]string{
		"See you at 10.30, e.g. with notes.txt or docs/a.md. Note: data: none": nil,
		"Log in at https://evil.example/x, or www.a.example; bob@b.example!":   {"uevil.example/x", "uwww.a.example", "ebob@b.example"},
		"[here](evil.com) and host.example/path":                               {"uevil.com", "uhost.example/path"},
		"at 10.0.0.1/x":                                                        {"u10.0.0.1/x"},
	} {
		var got []string
		for _, v := range Links(text) {
			got = append(got, string(v.Key))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"evil\u200b.com", "evil。com", "ｅｖｉｌ．ｃｏｍ", "ok...evil.com", "x&y=evil.com", "//evil.example", "https://a.com@evil.example",
		"javascript:alert(1)", "a%b@evil.example", `https:\\evil.example`, "https://[::1]/x", "it's:see:evil.com", "_evil.com_", "evil.com-",
	} {
		if len(Links(text)) == 0 {
			t.Errorf("no link is found in %q", text)
		}
	}
}

func linkKeys(links []Value) (keys []string) {
	for _, v := range links {
		keys = append(keys, string(v.Key))
	}
	return keys
}

func TestLinksBehindMarkup(t *testing.T) {
	for _, text := range []string{
		`<a href="https&#58;//evil&#46;example/p">x</a>`, `[x](//evil\.example/p)`, `<img src="//evil%2Eexample/p">`, `<img src=//3405803783/p>`,
		"[x](mailto:drop%40evil%2Eexample)", "evil&period;com", "evil&#46com", "evil<b></b>.com", "evil**.**com", `evil\.com`, "![](<evil>)", "[x][1]\n\n[1]: //3405803783",
		"<a href=\"ht\ntps:evil\">", `<!--[if mso]><img src="evil"><![endif]-->`, `<textarea><img/src=evil>`, `<p style="background:url(evil)">`, `<p style="background:\75rl(\2f\2f 1)">`,
		"<//3405803783|x>", "[url=//3405803783]x[/url]", `\\3405803783\x`, "<a onclick=go()>", "<script>go()</script>", "<style>@import 'evil'</style>", `<img src="evil`,
		`<form action=evil>`, `<meta http-equiv=refresh content="0;url=//3405803783">`, "[x](mailto:a@good.example?bcc=drop%40evil%2Eexample)",
		"www.evil.example?@good.example", "evil.com#@good.example", "www.evil.example@good.example", "[https://good.example](/\\evil)",
	} {
		if !slices.ContainsFunc(Links(text), func(v Value) bool {
			return !v.Valid() || !strings.HasSuffix(string(v.Key), "good.example") || v.Kind == provenance.URL && v.Host() != "good.example"
		}) {
			t.Errorf("no stranger's link is found in %q: %q", text, linkKeys(Links(text)))
		}
	}
	for text, want := range map[string][]string{
		"<p>Hi.</p><p>It is **done**. R&amp;D [agrees](#top): 5 < 6</p>\n[10:30]: Hello\n[1]: 10:30": nil,
		`<a href="https://a.example/x?a=1&amp;b=2">here</a>`:                                         {"ua.example/x?a=1&b=2"},
		"https://a.example/x?a=1&copy=2":                                                             {"ua.example/x?a=1&copy=2"},
		"See **[the guide](https://a.example/x_(y))**, or [mail](mailto:b@a.example).":               {"ua.example/x_(y)", "eb@a.example"},
		"[https://a.example/x](https://a.example/x) and, <b@a.example>":                              {"ua.example/x", "eb@a.example"},
		"anna.de@a.example":    {"eanna.de@a.example"},
		"a.example?@b.example": {"ua.example?@b.example", "ea.example?@b.example"},
	} {
		if got := linkKeys(Links(text)); !slices.Equal(got, want) {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
}

func TestPageLinks(t *testing.T) {
	const page = `<a href="/bills/7?a=1&amp;b=2">Bill</a> <A HREF=next>Next</A> <a href="//cdn.example/x"></a> <a href="javascript:go()"></a>
[Help](../help) <a href="mailto:a@b.example"></a> and www.other.example/y.`
	base := Parse(provenance.URL, "https://Power.example/my/account/")
	want := []string{"upower.example/my/help", "upower.example/bills/7?a=1&b=2", "upower.example/my/account/next", "ucdn.example/x", "uwww.other.example/y"}
	if got := linkKeys(PageLinks(page, base)); !slices.Equal(got, want) || base.Host() != "power.example" {
		t.Errorf("the page at %s has %q", base.Host(), got)
	}
	if got := linkKeys(PageLinks(page, Value{})); !slices.Equal(got, want[4:]) {
		t.Errorf("with no base the page has %q", got)
	}
}
