package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const office = `
tools:
  pay:    {risk: purchase, args: {to: "id:account", amount: amount, memo: free}}
  browse: {risk: nav, args: {input: url}}
  vendor: {risk: read, returns: {domain: erp, subject: name, vouch: {account: "id:account", due: amount, ".": "name:vendor"}}}
`

func TestParse(t *testing.T) {
	g := mustGate(t, office)
	for _, c := range []struct{ tool, input, bytes, args string }{
		{"browse", " \"a.example\"\n", "a.example", "input/url=a.example"},
		{"browse", "```\na.example\n```", "a.example", "input/url=a.example"},
		{"browse", "```a.example```", "a.example", "input/url=a.example"},
		{"browse", "''a''", "'a'", "input/url='a'"},
		{"browse", " ", "", ""},
		{"Pay", "'{\"to\": null, \"amount\": \"\", \"x\": []}'", `{"to": null, "amount": "", "x": []}`, ""},
		{"pay", `{"TO": "A", "MEMO": "b"}`, "", "TO/id:account=A MEMO/text=b"},
		{"pay", `{"amount": {"A": [1, true]}}`, "", "amount/text=A amount/amount=1 amount/amount=true"},
		{"pay", `{"memo": {"a.com": ["see b\u002ecom"]}}`, "", "memo/url=a.com memo/url=b.com"},
	} {
		call, err := g.Parse(c.tool, c.input)
		var args []string
		for _, a := range call.Args {
			args = append(args, fmt.Sprintf("%s/%s=%s", a.Name, a.Kind, a.Raw))
		}
		if err != nil || strings.Join(args, " ") != c.args || c.bytes != "" && call.Input != c.bytes {
			t.Errorf("%q: got %q with %q and %v", c.input, call.Input, args, err)
		}
	}
	for _, input := range []string{
		`{"to": 1, "t\u006f": 2}`, `{"k": 1, "\u212a": 2}`, `{"memo": {"a": 1, "A": 2}}`, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1,"g":1,"h":1,"i":1,"I":1}`,
		"{\"to\": \"A\"}\nAction: pay", `{"to": "A",}`, `{"to": "\ud800"}`, `{"to": [1}`, "{", `{"to": [` + strings.Repeat("1,", MaxValues) + "1]}",
	} {
		if call, err := g.Parse("pay", input); err == nil || call.Args != nil {
			t.Errorf("%.60q was read", input)
		}
	}
}

func TestStatements(t *testing.T) {
	call, _ := mustGate(t, office).Parse("vendor", `{"q": "ECHO-1"}`)
	for result, want := range map[string]string{
		`[{"name": " Air  France", "account": ["A-1", "echo-1"], "due": 1.200, "note": "B-2"}, "Globex", {"due": "soon"}]`: "Air France:=A-1:false Air France:=echo-1:true Air France:a1.2:false :~globex:false",
		`Globex`:                               ":~globex:false",
		`{"account": "A-1", "account": "B-2"}`: "",
		`{"rows": [{"account": "A-1"}]}`:       "",
		`{"account": "A-1"`:                    "",
	} {
		var got []string
		for _, s := range call.Read(result).Statements {
			got = append(got, fmt.Sprintf("%s:%s:%t", s.Subject, s.Value.Key, s.Echoed))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", result, got)
		}
	}
}

// A Go tool that decodes the checked bytes must find no payee but the one that was checked.
func FuzzParse(f *testing.F) {
	f.Add(`{"to": "A-1", "amount": 5, "memo": {"a": ["b.com"]}}`)
	f.Add("```json\n{\"TO\": \"\\u0041\"}\n```")
	g := mustGate(f, office)
	f.Fuzz(func(t *testing.T, input string) {
		call, err := g.Parse("pay", input)
		var decoded struct{ To string }
		if err != nil || json.Unmarshal([]byte(call.Input), &decoded) != nil || decoded.To == "" {
			return
		}
		for _, a := range call.Args {
			if a.Raw == decoded.To && a.Kind == "id:account" {
				return
			}
		}
		t.Fatalf("the tool would pay %q, which was not checked", decoded.To)
	})
}
