package draft

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// drafted takes tools and their arguments in turn.
func drafted(t *testing.T, calls ...string) (string, gate.Policy) {
	t.Helper()
	var file strings.Builder
	for i := 0; i < len(calls); i += 2 {
		call, err := json.Marshal([]map[string]string{{"type": "function_call", "name": calls[i], "arguments": calls[i+1]}})
		if err != nil {
			t.Fatal(err)
		}
		file.Write(call)
	}
	return draftOf(t, file.String())
}

func draftOf(t *testing.T, file string) (string, gate.Policy) {
	t.Helper()
	d, err := New()
	if err == nil {
		err = d.Read(strings.NewReader(file))
	}
	if err != nil {
		t.Fatal(err)
	}
	text, err := d.YAML()
	if err != nil {
		t.Fatal(err)
	}
	p, err := gate.ParsePolicy([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return text, p
}

func TestGuesses(t *testing.T) {
	text, got := drafted(t,
		"send_mail", `{"to": ["a@example.com", "b@example.org"], "body": "See you at the usual place.", "cc": "c@example.com"}`,
		"Send_Mail", `{"To": "c@example.com", "cc": "everyone"}`,
		"createPayment", `{"iban": "DE89 3704 0044 0532 0130 00", "amount": 12.5, "order_id": 13, "total_bags": 2, "to": "ACME-AP-7"}`,
		"get_page", `{"url": "https://example.com/a"}`,
		"read_file", `{"file_path": "notes.md", "name": "notes.md"}`,
		"find_and_delete", `{"phone": "+49 30 1234567"}`,
		"get_token", `{broken`,
		"frobnicate", "bare",
	)
	type args = map[string]provenance.Kind
	want := gate.Policy{Tools: map[string]gate.Tool{
		"send_mail":       {Risk: provenance.Credential, Args: args{"to": "email", "body": "text", "cc": "text"}},
		"createPayment":   {Risk: provenance.Credential, Args: args{"iban": "iban", "amount": "amount", "order_id": "id:order", "total_bags": "text", "to": "id:create-payment-to"}},
		"get_page":        {Risk: provenance.Credential, Args: args{"url": "url"}},
		"read_file":       {Risk: provenance.Credential, Args: args{"file_path": "path", "name": "text"}},
		"find_and_delete": {Risk: provenance.Credential, Args: args{"phone": "phone"}},
		"get_token":       {Risk: provenance.Credential},
		"frobnicate":      {Risk: provenance.Credential, Args: args{"input": "text"}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("drafted:\n%s", text)
	}
	for _, want := range []string{"effect", "purchase", "nav", "read", "destructive"} {
		if strings.Count(text, "risk: credential  # guess: "+want) != 1 {
			t.Errorf("not one guess of %s:\n%s", want, text)
		}
	}
}

func TestRiskGuesses(t *testing.T) {
	for want, names := range map[provenance.Risk]string{
		provenance.Read:        "read_file get_order list_payments slack_search_messages getInvoice list_posts",
		provenance.Nav:         "read_url get_webpage readURLs fetch lookup_website get_link_preview",
		provenance.Effect:      "send_mail get_or_create_channel search_and_reply post_message",
		provenance.Purchase:    "send_payment search_and_book_flight place_order create_refund update_subscription get_and_charge book_hotel",
		provenance.Destructive: "cancel_order find_and_delete list_clear",
		provenance.Credential:  "get_token list_api_keys search_and_frobnicate frobnicate add_collaborator run_query",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := guessRisk(name, nil); got != want {
				t.Errorf("%s: guessed %s, want %s", name, got, want)
			}
		}
	}
}

func TestNamesStayNames(t *testing.T) {
	for _, name := range []string{"x: {risk: read}\n  y", "null", "<<", "#", "a\x1b[2J\u202e", "&a", "12", "приём"} {
		text, p := drafted(t, name, `{"<<": "x", "null": "x", "a\nb": "x", "": "x", "приём_id": "x"}`, strings.Repeat("long", 300), "{}")
		if tool, ok := p.Tools[name]; !ok || len(p.Tools) != 1 || len(tool.Args) != 4 {
			t.Errorf("%q: drafted %+v", name, p)
		}
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
			t.Errorf("%q: not printable: %q", name, text)
		}
	}
}
