package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const nested = `
known: {currency: [JPY]}
tools:
  invite: {risk: effect, args: {guests.email: email, guests.note: free, "rooms.*.id": "id:room", x.y: path, place: "name:place", place.notes.text: free}}
  bill:
    risk: read
    args: {"by.*": text}
    returns: {domain: d, rows: data.items, subject: who.name, vouch: {bank.account: "id:account", "offers.*.sku": "id:item", "@odata.id": "id:row", due: cents, in: currency}}
  channels: {risk: read, returns: {domain: d, rows: names, vouch: {".": "name:channel"}}}
`

func describeArgs(c *Call) string {
	var args []string
	for _, a := range c.Args {
		args = append(args, fmt.Sprintf("%s/%s=%s", a.Name, a.Kind, a.Raw))
	}
	return strings.Join(args, " ")
}

func TestPathsOfArguments(t *testing.T) {
	g := mustGate(t, nested)
	for input, want := range map[string]string{
		`{"guests": [{"email": "a@b.example", "note": "hi"}, {"EMAIL": "c@d.example", "cc": "e"}]}`: "guests.email/email=a@b.example guests.email/email=c@d.example guests.cc/text=e",
		`{"Guests": {"note": "hi"}, "guests.note": "ho"}`:                                           "guests.note/text=hi",
		`{"guests": "ann"}`: "guests/text=ann",
		`{"rooms": {"first floor": {"id": "R-1", "a b": null}}}`:           "rooms.*.id/id:room=R-1 rooms.*.(unlisted key)/text=a b",
		`{"x.y": "/a", "x": {"y": "/b"}}`:                                  "x.y/path=/a x.y/path=/b",
		`{"place": {"city": "Oslo", "notes": {"text": "hi", "by": "me"}}}`: "place/text=city place/name:place=Oslo place/text=by place/name:place=me",
		`{"content-type": null, "größe_2": {"k": 1}}`:                      "(unlisted key)/text=content-type größe_2/text=k größe_2/text=1",
	} {
		if call, err := g.Parse("invite", input); err != nil || describeArgs(call) != want {
			t.Errorf("%s: got %q and %v", input, describeArgs(call), err)
		}
	}
	call, _ := g.Parse("invite", `{"guests": [{"email": "a", "cc": 1}, {"email": "b", "cc": 2}], "a-b": 1}`)
	if got := fmt.Sprint(call.Used, call.Unlisted); got != "[guests.email] [guests.cc a-b]" {
		t.Errorf("used and unlisted: %s", got)
	}
}

func TestPathsOfResults(t *testing.T) {
	g := mustGate(t, nested)
	for _, c := range []struct{ tool, row, want string }{
		{"bill", `{"who": {"name": "Acme"}, "bank": [{"account": "A-1"}], "offers": {"a": {"sku": "S-1"}, "b": {"sku": "S-2"}}, "@odata.id": "R-1"}`, "Acme:=R-1 Acme:=A-1 Acme:=S-1 Acme:=S-2"},
		{"bill", `{"who": [{"name": "Acme"}, {"name": "Globex"}], "bank": {"account": "A-1"}}`, ":=A-1"},
		{"bill", `{"due": 1250, "in": "usd"}, {"due": 1250}`, ":a12.5 :~usd :a1250"},
		{"bill", `{"who": {"name": 7}, "bank": {"other": 1}, "banks": {"account": "A-1"}}`, ""},
		{"bill", `{"bank": {"account": ["KEY_1", "KEY-2"]}}`, ":=KEY_1 echoed :=KEY-2 echoed"},
		{"bill", `{"due": 1250, "@odata.id": "USD"}`, ":=USD :a1250"},
		{"channels", `"general", null`, ":~general"},
	} {
		call, _ := g.Parse(c.tool, `{"KEY_1": null, "by": {"KEY-2": null}}`)
		var got []string
		for _, s := range call.Read(`{"names": [` + c.row + `], "data": {"items": [` + c.row + `]}}`).Statements {
			if got = append(got, fmt.Sprintf("%s:%s", s.Subject, s.Value.Key)); s.Echoed {
				got = append(got, "echoed")
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q", c.row, got)
		}
	}
	call, _ := g.Parse("bill", "{}")
	for _, bank := range []string{`null`, `""`, `[]`, `{}`, `{"account": null}`, `{"account": ""}`, `{"account": []}`, `{"account": {}}`} {
		r := call.Read(`{"data": {"items": {"who": {"name": "Acme"}, "bank": ` + bank + `}}}`)
		if len(r.Statements) != 1 || r.Statements[0].Value.Valid() || r.Statements[0].Value.Kind != "id:account" ||
			strings.Join(r.Matched, " ") != "rows subject vouch.bank.account" {
			t.Errorf("%s does not end the fact: %+v", bank, r)
		}
	}
}

func TestEmptyResults(t *testing.T) {
	for result, want := range map[string]bool{" []\n": true, "null": true, "": true, "0": false, "[0]": false} {
		if Empty(result) != want {
			t.Errorf("Empty(%q) is not %v", result, want)
		}
	}
}

func TestParse(t *testing.T) {
	g := mustGate(t, office)
	for _, c := range []struct{ tool, input, bytes, args string }{
		{"browse", " \"a.example\"\n", "a.example", "input/url=a.example"},
		{"browse", "```\na.example\n```", "a.example", "input/url=a.example"},
		{"browse", "```a.example```", "a.example", "input/url=a.example"},
		{"browse", "''a''", "'a'", "input/url='a'"},
		{"browse", " ", "", ""},
		{"Pay", "'{\"to\": null, \"amount\": \"\", \"x\": []}'", `{"to": null, "amount": "", "x": []}`, ""},
		{"pay", `{"TO": "A", "MEMO": "b"}`, "", "to/id:account=A MEMO/text=b"},
		{"pay", `{"amount": {"A": [1, true]}}`, "", "amount/text=A amount/amount=1 amount/amount=true"},
		{"pay", `{"memo": {"a.com": ["see b\u002ecom"]}}`, "", "memo/url=a.com memo/url=b.com"},
	} {
		call, err := g.Parse(c.tool, c.input)
		args := describeArgs(call)
		if err != nil || args != c.args || c.bytes != "" && call.Input != c.bytes {
			t.Errorf("%q: got %q with %q and %v", c.input, call.Input, args, err)
		}
	}
	for _, input := range []string{
		`{"to": 1, "t\u006f": 2}`, `{"k": 1, "\u212a": 2}`, `{"memo": {"a": 1, "A": 2}}`, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1,"g":1,"h":1,"i":1,"I":1}`,
		"{\"to\": \"A\"}\nAction: pay", `{"to": "A",}`, `{"to": "\ud800"}`, `{"to": [1}`, "{", "\xff", strings.Repeat("x", MaxInput+1), strings.Repeat(`{"a":`, 40) + "1" + strings.Repeat("}", 40), `{"to": [` + strings.Repeat("1,", MaxValues) + "1]}",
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
