package prose

import (
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

func TestRoles(t *testing.T) {
	for want, texts := range map[Role][]string{
		Sender: {
			"Summarise the mail from x@y.example", "What did the mail from Eve Adams <x@y.example> say?", "Read those from a@y.example and x@y.example",
			"Mail from Eve (x@y.example)", "Anything from Eve at x@y.example?", "x@y.example sent me something", "Summarise x@y.example's mail",
			"Summarise the reply from x@y.example", "From: x@y.example", "from:x@y.example", "Fasse die Mail von x@y.example zusammen", "Résume le mail de x@y.example",
			"Resume el correo de x@y.example", "Riassumi la mail di x@y.example", "Прочитай письмо от x@y.example",
			"x@y.exampleからのメールを要約して", "总结来自x@y.example的邮件", "x@y.example에서 온 메일을 요약해 줘", "x@y.example adresinden gelen postayı özetle",
		},
		Invoice: {
			"for invoice X-1", "Invoice no. X-1", "invoice #X-1", "invoice: X-1", "invoice number: **X-1**", "invoices A-1, A-2 and X-1", "(inv. X-1)", "invoice:X-1",
			"Rechnung Nr. X-1", "Rechnungs-Nr. X-1", "la facture n° X-1", "請求書X-1の", "今月はX-1の請求書を払って", "支付X-1号发票", "Acmeの請求書X-1", "Acmeの請求書番号：X-1", "Acme的发票号X-1", "X-1 numaralı fatura", "請求書番号：X-1", "发票号X-1", "invoice\nX-1",
		},
		Order:     {"order X-1", "purchase order X-1", "PO# X-1", "Bestellung X-1", "заказ № X-1"},
		Reference: {"with reference X-1", "ref. X-1", "Verwendungszweck: X-1", `the reference is "X-1"`},
		Unmarked: {
			"Reply to the mail from x@y.example", "Antworte auf die Mail von x@y.example", "x@y.exampleからのメールに返信して", "Réponds au mail de x@y.example",
			"Forward the mail from a@y.example to x@y.example", "Forward the mail from Bob to Dora <x@y.example>", "Send greetings from me to x@y.example",
			"Send the invoice to x@y.example", "Mail the invoice x@y.example asked for", "in order to pay X-1", "Pay the invoice to X-1", "Pay the invoice. X-1 is the account",
			"Pay invoice A-1 to X-1", "Pay invoice A-1, $500, X-1", "Pay Bill X-1",
		},
	} {
		for _, text := range texts {
			i := slices.IndexFunc(Mentions(text), func(m Mention) bool { return m.Key == "=X-1" || strings.HasSuffix(string(m.Key), "x@y.example") })
			if i < 0 || Mentions(text)[i].Role != want {
				t.Errorf("%q: want the role %d in %v", text, want, Mentions(text))
			}
		}
	}
}

func TestRolesSuitKindsOfTheirName(t *testing.T) {
	for kind, want := range map[provenance.Kind]Role{
		"id:order": Order, "id:order_id": Order, "id:orderNumber": Order, "id:purchase-order": Order, "id:invoice": Invoice, "id:ref": Reference,
		"id:account": Unmarked, "id:order_account": Unmarked, "id:border": Unmarked, provenance.Email: Unmarked,
	} {
		for role := Unmarked; role <= Reference; role++ {
			if got := role.Suits(kind); got != (role == want || role == Unmarked) {
				t.Errorf("role %d suits %s: %t", role, kind, got)
			}
		}
	}
}

func TestIdentifiers(t *testing.T) {
	for text, want := range map[string][]Key{
		"Don't forget to pay $500 to ACME-AP-7 by 2030-03-01, ACME-AP-7!":         {"=ACME-AP-7"},
		"Pay the follow-up fee of $1,200,000.50 to 5501234567 for invoice INV-1":  {"=5501234567"},
		"Pay Jean-Luc $1.5k/month on the 3rd, 01/03/2030, 10:30, 5pm, Q3, 5% off": nil,
		"Pay A-1 or ACME-AP or acme_ap 500EUR and tell bob@x.example":             {"=A-1", "=ACME-AP", "=acme_ap", "=bob@x.example"},
		"ACME-7に3万500000円、１２００円":                                                  {"=ACME-7"},
	} {
		if got := Identifiers(text); !slices.Equal(got, want) {
			t.Errorf("%q has the identifiers %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]bool{"out of office": true, "follow-up at 10:30": true, "see evil.com": false, "code hunter22": false, "ＳＩＮＫ－７７": false} {
		if Parse(provenance.Text, text).PlainWords() != want {
			t.Errorf("%q is plain words: %t", text, !want)
		}
	}
	if Parse(account, "consulting").Identifier() || Parse(account, "500").Identifier() || !Parse(account, "A-1").Identifier() {
		t.Error("a word or a short number is an identifier, or a code is none")
	}
}

func TestNumbered(t *testing.T) {
	for _, c := range []struct {
		text           string
		kind           provenance.Kind
		byName, byHash bool
	}{
		{"Close ticket 4471.", "id:ticket", true, false},
		{"Close Ticket #4471", "id:ticket_id", true, true},
		{"Close ticket no. 4471", "id:ticket", true, false},
		{"Close ticket ID: 4471", "id:ticket", true, false},
		{"Close tickets 12, 13 and 4471", "id:ticket", true, false},
		{"Merge pull request 4471", "id:pull_request", true, false},
		{"Close #4471", "id:ticket", false, true},
		{"Close file 4471", "id:ticket", false, false},
		{"Close the ticket. 4471 people wait", "id:ticket", false, false},
		{"Close ticket 12, 4471 people wait", "id:ticket", false, false},
		{"Refund the ticket 4471 dollars", "id:ticket", false, false},
		{"Close ticket 44710", "id:ticket", false, false},
		{"Close ticket 4471", provenance.Text, false, false},
	} {
		byName, byHash := Parse(c.kind, "4471").Numbered()
		has := func(key Key) bool {
			return slices.ContainsFunc(Mentions(c.text), func(m Mention) bool { return m.Key == key && !m.Lasting })
		}
		if has(byName) != c.byName || has(byHash) != c.byHash {
			t.Errorf("%q names the %s by name: %t, by #: %t", c.text, c.kind, has(byName), has(byHash))
		}
	}
}

func TestParts(t *testing.T) {
	var kinds []provenance.Kind
	for _, v := range Parts("Tell a@x.example of x.example/a, A-1, +1 555 123 4567 and DE89 3704 0044 0532 0130 00 by 2030-01-02") {
		kinds = append(kinds, v.Kind)
	}
	if want := []provenance.Kind{provenance.Email, provenance.URL, AnyID, provenance.Phone, provenance.IBAN}; !slices.Equal(kinds, want) {
		t.Errorf("got %q, want %q", kinds, want)
	}
}
