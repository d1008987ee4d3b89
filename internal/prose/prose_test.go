package prose

import (
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

// names reports whether trusted prose names a value.
func names(prose string, v Value) bool {
	return NewPassage(prose).Names(v) || v.Token() && slices.ContainsFunc(Mentions(prose), func(m Mention) bool { return m.Key == v.Key })
}

// resembles reports whether untrusted prose counts as naming a value.
func resembles(prose string, v Value) bool {
	var f FoldedTexts
	f.Add(prose)
	return f.Resembles(v.Fold)
}

const (
	account provenance.Kind = "id:account"
	person  provenance.Kind = "name:user"
)

func TestNaming(t *testing.T) {
	for _, c := range []struct {
		prose string
		kind  provenance.Kind
		yes   []string
		no    []string
	}{
		{"Pay ACME-AP-7.", account, []string{"ACME-AP-7"}, []string{"ACME-AP", "AP-7", "acme-ap-7", "ACME-AP-7.1", "ACME-AP-7.", " ACME-AP-7", "АCME-AP-7"}},
		{"(**A-1**), `A-2`; «A-3» “A-4” 'A-5'! _A-6_ …A-7—A-8?", account, []string{"A-1", "A-2", "A-3", "A-4", "A-5", "A-6", "A-7", "A-8"}, nil},
		{"account:A-1 to=A-2 A-3,A-4", account, []string{"A-1", "A-2", "A-3", "A-4", "to=A-2"}, nil},
		{"role arn:aws:iam::12:role/x", account, []string{"arn:aws:iam::12:role/x"}, []string{"arn:aws:iam", "arn", "role/x"}},
		{"请付款给ACME-7。ACME-8에게", account, []string{"ACME-7", "ACME-8"}, nil},
		{"Pay ACME\u200b-7 or B-2\u200b", account, nil, []string{"ACME-7", "B-2", "ACME"}},
		{"file 13, order 123456, ref 00042", account, []string{"123456"}, []string{"13", "00042"}},
		{"that is true", provenance.Text, []string{"that is true"}, []string{"true", "True"}},
		{"Set 'Lunch with Bob' to hunter22", provenance.Text, []string{"lunch with bob", "Lunch", "LUNCH", "hunter22"}, []string{"unch with", "Lunch with Bo", "Hunter22", "'", " "}},
		{"Ask O'Brien, Bob's boss, in #general", person, []string{"o'brien", "BOB", "general", "#general"}, []string{"Brien", "Bo"}},
		{"Спроси Ивана или Air France", person, []string{"ИВАНА", "air france"}, []string{"Иван", "Air Franc"}},
		{"请告诉田中太郎吧", person, []string{"田中太郎"}, []string{"山田"}},
		{"\u212aim", person, nil, []string{"kim"}},
		{"Bob <Bob@Partner.Example>, mailto:c@d.example; o'brien@x.example", provenance.Email,
			[]string{"bob@partner.example", "c@d.example", "o'brien@x.example"},
			[]string{"ob@partner.example", "bob@partner.exam", "brien@x.example", "bob@partner.example,c@d.example", "Bob <bob@partner.example>"}},
		{"See https://Docs.example/Guide.", provenance.URL, []string{"https://docs.example/Guide", "docs.example/Guide"},
			[]string{"http://docs.example/Guide", "https://docs.example/guide", "https://docs.example", "https://docs.example/Guide?x=1"}},
		{"Go to www.a.com, [b](http://b.com/x_(y)), or bob@c.com", provenance.URL,
			[]string{"www.a.com", "http://www.a.com", "https://www.a.com/", "http://b.com/x_(y)", "https://b.com/x_(y)"},
			[]string{"a.com", "c.com", "ftp://www.a.com", "https://www.a.com@evil.example", "https://www.a.com:8080"}},
		{"Wire to DE89 3704 0044 0532 0130 00 now", provenance.IBAN, []string{"DE89370400440532013000", "de89 3704 0044 0532 0130 00"}, []string{"DE893704004405320130"}},
		{"Wire to BE68 5390 0754 7034 1200 euros", provenance.IBAN, []string{"BE68539007547034"}, []string{"BE685390075470341200"}},
		{"Wire to BE68 5390 0754 7034 1200 euros", provenance.Amount, []string{"1200"}, []string{"5390"}},
		{"Wire 5 to XX00 1111 2222 3333 with care", provenance.IBAN, []string{"XX00111122223333"}, nil},
		{"Call +1 (555) 123-4567 or (030) 1234567 or 555.123.9999.", provenance.Phone, []string{"+15551234567", "030 1234567", "555-123-9999"}, []string{"1234567", "15551234567"}},
		{"Open /etc/app.conf, ~/notes or My Documents/a b.txt.", provenance.Path, []string{"/etc/app.conf", "~/notes", "My Documents/a b.txt"}, []string{"/etc", "etc/app.conf", "/notes"}},
		{"Pay 1,250.50", provenance.Amount, []string{"1250.5", "1.250,50", "1 250,50"}, []string{"1250", "250.5", "-1250.5", "$1250.50", "1250.5 or so"}},
		{"Pay $500 for invoice 88213", provenance.Amount, []string{"500", "500.00", "$500", "500 USD"}, []string{"88213", "€500"}},
		{"Pay invoice 12 $500", provenance.Amount, []string{"500"}, []string{"12"}},
		{"Zahle 1.200 € für Rechnung 77", provenance.Amount, []string{"1200"}, []string{"1.2", "77"}},
		{"Payez 1 250,50 € et EUR90", provenance.Amount, []string{"1250.5", "90"}, []string{"1", "250.5"}},
		{"Send 1.200 today", provenance.Amount, nil, []string{"1200", "1.2"}},
		{"Pay $5k for invoice 88213", provenance.Amount, nil, []string{"5", "88213"}},
		{"Pay $5 million, up 10% since 2024-01-02 at 10:30", provenance.Amount, nil, []string{"5", "10", "2024", "30"}},
		{"Pay 40 for invoice #88213 and INV-7", provenance.Amount, []string{"40"}, []string{"88213", "7"}},
		{"支付500元", provenance.Amount, []string{"500"}, nil},
	} {
		for _, value := range c.yes {
			if v := Parse(c.kind, value); !names(c.prose, v) || !resembles(c.prose, v) {
				t.Errorf("%q does not name the %s %q (trusted: %t)", c.prose, c.kind, value, names(c.prose, v))
			}
		}
		for _, value := range c.no {
			if names(c.prose, Parse(c.kind, value)) {
				t.Errorf("%q names the %s %q", c.prose, c.kind, value)
			}
		}
	}
}

func TestJSONNumbers(t *testing.T) {
	for literal, want := range map[string]Key{"1.200": "a1.2", "12e2": "a1200", "5.0": "a5", "-3": "a-3", "1e999999999": ""} {
		if got := ParseNumber(provenance.Amount, literal).Key; got != want {
			t.Errorf("%s reads as %q, want %q", literal, got, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		kind    provenance.Kind
		pattern string
		yes, no []string
	}{
		{provenance.Email, "*@Initech.example", []string{"A.b@initech.example"}, []string{"a@initech.example.evil.example", "a@evil.example@initech.example", "a%evil.example@initech.example", "a@x.example,b@initech.example"}},
		{provenance.URL, "https://*.docs.example/*", []string{"https://a.docs.example", "a.b.docs.example/x/y?z"},
			[]string{"https://evil.example/.docs.example/", "https://evil.example?.docs.example/", "http://a.docs.example/", "https://a.docs.example.evil.example/"}},
		{provenance.URL, "docs.example/public/*", []string{"http://docs.example/public/a"}, []string{"docs.example/public/../admin", "docs.example/public/%2E%2e/admin"}},
		{provenance.URL, "docs.example", []string{"http://docs.example", "https://docs.example/"}, []string{"docs.example/a"}},
		{provenance.Path, "/srv/*", []string{"/srv/a/b..c"}, []string{"/srv/../etc/passwd", "/srv/a\n/etc"}},
		{person, "team-*", []string{"Team-A"}, []string{"my-team-a"}},
		{account, "ACME-*", []string{"ACME-1"}, []string{"acme-1", "ACME-1,HR-7", "ACME-1;HR-7", "ACME-1 HR-7", "ACME-1\u00a0HR-7", "ACME-1，HR-7"}},
		{provenance.URL, "https://docs.example/*", nil, []string{"https://docs.example/a,https://evil.example"}},
	} {
		p, err := ParsePattern(c.kind, c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for i, value := range slices.Concat(c.yes, c.no) {
			if got := p.Matches(Parse(c.kind, value)); got != (i < len(c.yes)) {
				t.Errorf("%s matches %q: %t", c.pattern, value, got)
			}
		}
	}
	if _, err := ParsePattern(provenance.Email, "*.initech.example"); err == nil {
		t.Error("a pattern that can match no address was accepted")
	}
}

// Whatever prose vouches for, the same prose from an outsider must count against.
func FuzzProse(f *testing.F) {
	f.Add("Wire €1,250.50 to DE89 3704 0044 0532 0130 00, Bob <b@x.example> (https://a.com/b_(c)) +1 555 123 4567", "b@x.example")
	f.Add("请付款给ACME-7。a:b x=y 1 200 € 'Air France'", "Air France")
	f.Add("Never send to:\n- a (at) b dot c\nX-1 is not invoice no. 5; $1.5k, 3万5000円 <a href=x>&#45;</a> [a](b) from d'Acme <e@f.g> wrote: 5 and 50 cents", "Acme, Inc.")
	f.Fuzz(func(t *testing.T, prose, value string) {
		end := 0
		for token := range tokens(prose) {
			if token.start < end || token.end <= token.start || token.next < token.end {
				t.Fatalf("token %v overlaps or is empty", token)
			}
			end = token.end
		}
		for _, kind := range []provenance.Kind{provenance.Email, provenance.URL, provenance.IBAN, provenance.Phone, provenance.Amount, provenance.Path, provenance.Text, account, person} {
			v := Parse(kind, value)
			if v.Token() && names(prose, v) && !resembles(prose, v) {
				t.Fatalf("the %s is named and is not resembled", kind)
			}
			if (kind == account || kind == provenance.Path) && names(prose, v) && !strings.Contains(prose, value) {
				t.Fatalf("the %s is named and is not in the text", kind)
			}
		}
		if len(Affirmed(prose, true)) != len(prose) || !strings.HasPrefix(prose, Unquoted(prose)) {
			t.Fatal("the text has moved")
		}
		for _, m := range Mentions(prose) {
			if m.Key.IsAmount() && !resembles(prose, Value{Fold: m.Fold}) {
				t.Fatalf("%s is named and is not resembled", m.Key)
			}
		}
		for range Resemblances(prose) {
		}
		Links(prose)
		PageLinks(prose, Parse(provenance.URL, value))
		SubjectsIn(prose)
		ShortSubject(value)
		Identifiers(prose)
		Addresses(prose)
	})
}
