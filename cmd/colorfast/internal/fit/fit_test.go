package fit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/gate"
)

func call(tool, args, result string) string {
	return fmt.Sprintf(`{"type": "mcp_call", "name": %q, "arguments": %s, "output": %s}`, tool, args, result)
}

func TestFindings(t *testing.T) {
	const (
		vendors = `vendor: {risk: read, args: {q: free}, returns: {domain: erp, rows: data.items, subject: name, vouch: {account: "id:account"}}}`
		note    = `note: {risk: local, args: {text: free}}`
		rows    = `{"data": {"items": [{"name": "Acme", "account": "ACME-7"}]}}`
	)
	lookup := call("vendor", `{"q": "Ac"}`, rows)
	for name, c := range map[string]struct {
		tools string
		calls []string
		want  string // a note is in brackets
	}{
		"it fits":          {vendors, []string{lookup}, ""},
		"unlisted":         {vendors, []string{call("Vendor", `{"query": "Ac"}`, rows), call("pay", "{}", `""`)}, "pay unlisted-tool; (vendor args.q unmatched); vendor args.query unlisted-argument"},
		"no rule reads it": {"search: {risk: read}", []string{call("search", `{"q": "x"}`, `""`)}, "(search args.q unlisted-argument)"},
		"never called":     {vendors, nil, "(vendor not-called)"},
		"no rows":          {strings.Replace(vendors, "rows: data.items, ", "", 1), []string{lookup}, "vendor returns.subject unmatched; vendor returns.vouch.account unmatched"},
		"the wrong rows":   {strings.Replace(vendors, "data.items", "items", 1), []string{lookup}, "vendor returns.rows unmatched"},
		"the wrong kind":   {strings.Replace(vendors, `"id:account"`, "iban", 1), []string{lookup}, "vendor returns.vouch.account wrong-kind"},
		"an empty page": {vendors, []string{call("vendor", `{"q": "Zz"}`, `{"data": {"items": []}}`)},
			"(vendor returns.rows unmatched)"},
		"its own argument": {vendors, []string{call("vendor", `{"q": "ACME-7"}`, rows)}, "vendor returns.vouch.account agent-text"},
		"a look-up by ID":  {vendors, []string{lookup, call("vendor", `{"q": "Is it ACME-7?"}`, rows)}, "(vendor returns.vouch.account echo)"},
		"written earlier":  {vendors + ", " + note, []string{call("note", `{"text": "Acme is now at ACME-7."}`, `""`), lookup}, "vendor returns.vouch.account agent-text"},
		"only mentioned":   {vendors + ", " + note, []string{lookup, call("note", `{"text": "Paid ACME-7."}`, `""`), lookup}, ""},
		"under all": {"notes: {risk: read, returns: {domain: app, all: true}}, " + note,
			[]string{call("note", `{"text": "Buy milk"}`, `""`), call("notes", "{}", `{"notes": [{"body": "Buy milk"}]}`)}, "notes returns.all agent-text"},
	} {
		policy, err := gate.ParsePolicy([]byte("tools: {" + c.tools + "}"))
		if err != nil {
			t.Fatal(name, err)
		}
		k, err := New(policy)
		if err == nil {
			err = k.Read(strings.NewReader(`{"messages": [` + strings.Join(c.calls, ",") + "]}"))
		}
		var got []string
		for _, f := range k.Findings() {
			text := strings.Join(strings.Fields(f.Tool+" "+f.Key+" "+f.Kind), " ")
			if f.Note {
				text = "(" + text + ")"
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "; "); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
