package gate

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

func mustGate(t testing.TB, text string) *Gate {
	t.Helper()
	p, err := ParsePolicy([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	g, err := New(p)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestEveryFormMeansTheSame(t *testing.T) {
	want, err := New(Policy{Tools: map[string]Tool{"pay": {Risk: provenance.Purchase, Args: map[string]provenance.Kind{"to": "id:account"}}}})
	if err != nil {
		t.Fatal(err)
	}
	plain := "tools:\n  pay:\n    risk: purchase\n    args: {to: \"id:account\"}\n"
	for _, text := range []string{
		plain,
		"\ufeff---\r\n\r\n# mine\r\npreset: default\r\n" + strings.ReplaceAll(plain, "\n", "\r\n") + "    domains: 2\r\n---\r\n",
		"\ufeff{\r\n\t\"tools\": {\r\n\t\t\"pay\": {\"risk\": \"purchase\", \"args\": {\"to\": \"id:account\"}, \"returns\": null}}}",
	} {
		if mustGate(t, text).Digest() != want.Digest() {
			t.Errorf("%q reads differently", text)
		}
	}
	if mustGate(t, strings.Replace(plain, "purchase", "effect", 1)).Digest() == want.Digest() {
		t.Error("another risk has the same digest")
	}
}

func TestMistakesAreReportedByLine(t *testing.T) {
	_, err := ParsePolicy([]byte(`preset: strict
known:
  email:
    - "*@initech.example"
    - initech.example
tools:
  pay:
    risk: buy
    arg: {to: email}
    args:
      to: account
    domains: two
  look: {risk: read, returns: {all: true}}
  LOOK: {risk: read}
`))
	if err == nil {
		t.Fatal("no error")
	}
	got := strings.Split(err.Error(), "\n")
	want := []string{
		`line 1: preset: unknown preset "strict"`, `line 5: known.email`, `line 8: tools.pay.risk: unknown risk "buy"`, `line 9: unknown key "arg"`,
		`line 11: tools.pay.args.to: unknown kind "account"`, `line 12: expected a whole number`,
		`line 13: tools.look.returns: needs a domain`, `line 13: tools.look: the same tool as "LOOK"`,
	}
	for i := range want {
		if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
			t.Fatalf("want %s in:\n%v", want[i], err)
		}
	}
	for text, want := range map[string]string{
		"": "line 1: the policy is empty", "tools: {}\n---\ntools: {}": "line 2: a second document",
		"tools:\n  a: {}\n  a: {}": "line 3", "tools:\n\ta: {}": `line 2: found character that cannot start any token, near: \ta: {}`,
		"```yaml\ntools: {}\n```": "line 1: found character that cannot start any token, near: ```yaml",
		"- a":                     "line 1: expected keys",
	} {
		if _, err := ParsePolicy([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatCouldDoNothingIsRefused(t *testing.T) {
	const link = "args: {u: url}"
	for text, want := range map[string]string{
		`tools: {"get_*": {risk: read}}`:                              "matches nothing",
		`tools: {t: {risk: read, ` + link + `}}`:                      "make it nav",
		`tools: {t: {args: {a..b: text}}}`:                            "one dot",
		`tools: {t: {args: {"a[].b": text}}}`:                         "leave out the brackets",
		`tools: {t: {args: {"a*": text}}}`:                            "a whole key",
		`tools: {t: {args: {"a.*.b": text, a.c.d: text}}}`:            "overlaps",
		`tools: {t: {args: {a: []}}}`:                                 "one value or more",
		`tools: {t: {args: {a: {b: c}}}}`:                             "expected one word",
		`tools: {t: {risk: nav, follow: all, ` + link + `}}`:          "use site or seen",
		`tools: {t: {risk: nav, follow: site}}`:                       "kind url",
		`tools: {t: {risk: effect, follow: seen, ` + link + `}}`:      "only for the risk nav",
		`tools: {t: {risk: purchase, follow: site, ` + link + `}}`:    "local, nav and effect",
		`tools: {t: {risk: purchase, allowance: 5}}`:                  "with an amount",
		`tools: {t: {risk: effect, allowance: 5, args: {a: amount}}}`: "only for a purchase",
		`tools: {t: {allowance: .inf}}`:                               "above zero",
		`tools: {t: {allowance: lots}}`:                               "expected a number",
		`tools: {t: {approver: boss}}`:                                "use other",
		`tools: {t: {domains: -1}}`:                                   "1 or more",
		`tools: {t: {returns: {all: maybe}}}`:                         "true or false",
		`tools: {t: {returns: {author: from}}}`:                       "needs a domain",
		`tools: {t: {returns: {domain: d, all: true, quiet: true}}}`:  "not read",
		`tools: {t: {returns: {domain: d, all: true, author: from}}}`: "leave out all",
		`tools: {t: {returns: {domain: d, all: true, subject: a}}}`:   "without vouch",
		`tools: {t: {returns: {domain: d, rows: a}}}`:                 "without vouch or author",
		`tools: {t: {returns: {domain: d, closed: true}}}`:            "without all",
		`tools: {t: {returns: {domain: d, vouch: {a: free}}}}`:        "cannot be free",
		`tools: {t: {returns: {domain: d, vouch: {a.: email}}}}`:      "one dot",
		`tools: {t: {returns: {domain: d, author: .a}}}`:              "one dot",
		`authors: [Bob]`:         "no tool says who wrote",
		`authors: Bob`:           "a list",
		`known: {cents: ["5"]}`:  "under amount",
		`known: {colour: [red]}`: "unknown kind",
		`marks: {"$": Dollars}`:  "ISO 4217",
		`marks: {clams: USD}`:    "no currency mark",
	} {
		if _, err := ParsePolicy([]byte("\n" + text)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if (Policy{Tools: map[string]Tool{"t": {Risk: 99}}}).Check() == nil {
		t.Error("an unknown risk passes")
	}
}

func TestAPolicyIsWrittenAndReadBack(t *testing.T) {
	p, err := ParsePolicy([]byte(office + "  refer: {risk: effect, approver: other}\n"))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(p)
	path := filepath.Join(t.TempDir(), "policy.json")
	if _, err := LoadPolicy(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	if back, err := LoadPolicy(path); err != nil || !reflect.DeepEqual(back, p) {
		t.Errorf("got %+v and %v", back, err)
	}
	if call, _ := mustGate(t, string(text)).Parse("refer", "{}"); !call.KeptForOther {
		t.Error("the tool is not kept for another approver")
	}
}

// A held call is bound to its policy's digest, so that of a released policy must not change.
func TestTheDigestOfAReleasedPolicy(t *testing.T) {
	g := mustGate(t, `{known: {email: ["*@a.example"]}, tools: {v: {risk: read, args: {q: free}, returns: {domain: d, vouch: {a: iban}, subject: s, all: true}}, n: {risk: nav, returns: {quiet: true}}}}`)
	if want := "9666b3ef6cbafdd59ca57a267b3ee3d6e68c6237b35deaa6039cafc81b4f8b19"; g.Digest() != want {
		t.Errorf("got %s", g.Digest())
	}
}
