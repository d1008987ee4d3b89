package gate

import (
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
