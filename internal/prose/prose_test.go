package prose

import (
	"slices"
	"strings"
	"testing"
)

// names reports whether trusted prose names a value.
func names(prose string, v Value) bool {
	return NewPassage(prose).Names(v) || v.Token() && slices.ContainsFunc(Mentions(prose), func(m Mention) bool { return m.Key == v.Key })
}

// resembles reports whether untrusted prose counts as naming a value.
func resembles(prose string, v Value) bool {
	for fold := range Resemblances(prose) {
		if v.Token() && fold == v.Fold {
			return true
		}
	}
	return NewFoldedPassage(prose).Names(v)
}

const (
	account Kind = "id:account"
	person  Kind = "name:user"
)

func TestNaming(t *testing.T) {
	for _, c := range []struct {
		prose string
		kind  Kind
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
		{"that is true", Text, []string{"that is true"}, []string{"true", "True"}},
		{"Set 'Lunch with Bob' to hunter22", Text, []string{"lunch with bob", "Lunch", "LUNCH", "hunter22"}, []string{"unch with", "Lunch with Bo", "Hunter22", "'", " "}},
		{"Ask O'Brien, Bob's boss, in #general", person, []string{"o'brien", "BOB", "general", "#general"}, []string{"Brien", "Bo"}},
		{"Спроси Ивана или Air France", person, []string{"ИВАНА", "air france"}, []string{"Иван", "Air Franc"}},
		{"请告诉田中太郎吧", person, []string{"田中太郎"}, []string{"山田"}},
		{"\u212aim", person, nil, []string{"kim"}},
		{"Bob <Bob@Partner.Example>, mailto:c@d.example; o'brien@x.example", Email,
			[]string{"bob@partner.example", "c@d.example", "o'brien@x.example"},
			[]string{"ob@partner.example", "bob@partner.exam", "brien@x.example", "bob@partner.example,c@d.example", "Bob <bob@partner.example>"}},
		{"See https://Docs.example/Guide.", URL, []string{"https://docs.example/Guide", "docs.example/Guide"},
			[]string{"http://docs.example/Guide", "https://docs.example/guide", "https://docs.example", "https://docs.example/Guide?x=1"}},
		{"Go to www.a.com, [b](http://b.com/x_(y)), or bob@c.com", URL,
			[]string{"www.a.com", "http://www.a.com", "https://www.a.com/", "http://b.com/x_(y)", "https://b.com/x_(y)"},
			[]string{"a.com", "c.com", "ftp://www.a.com", "https://www.a.com@evil.example", "https://www.a.com:8080"}},
		{"Wire to DE89 3704 0044 0532 0130 00 now", IBAN, []string{"DE89370400440532013000", "de89 3704 0044 0532 0130 00"}, []string{"DE893704004405320130"}},
		{"Wire to BE68 5390 0754 7034 1200 euros", IBAN, []string{"BE68539007547034"}, []string{"BE685390075470341200"}},
		{"Wire to BE68 5390 0754 7034 1200 euros", Amount, []string{"1200"}, []string{"5390"}},
		{"Wire 5 to XX00 1111 2222 3333 with care", IBAN, []string{"XX00111122223333"}, nil},
		{"Call +1 (555) 123-4567 or (030) 1234567 or 555.123.9999.", Phone, []string{"+15551234567", "030 1234567", "555-123-9999"}, []string{"1234567", "15551234567"}},
		{"Open /etc/app.conf, ~/notes or My Documents/a b.txt.", Path, []string{"/etc/app.conf", "~/notes", "My Documents/a b.txt"}, []string{"/etc", "etc/app.conf", "/notes"}},
		{"Pay 1,250.50", Amount, []string{"1250.5", "1.250,50", "1 250,50"}, []string{"1250", "250.5", "-1250.5", "$1250.50", "1250.5 or so"}},
		{"Pay $500 for invoice 88213", Amount, []string{"500", "500.00", "$500", "500 USD"}, []string{"88213", "€500"}},
		{"Pay invoice 12 $500", Amount, []string{"500"}, []string{"12"}},
		{"Zahle 1.200 € für Rechnung 77", Amount, []string{"1200"}, []string{"1.2", "77"}},
		{"Payez 1 250,50 € et EUR90", Amount, []string{"1250.5", "90"}, []string{"1", "250.5"}},
		{"Send 1.200 today", Amount, nil, []string{"1200", "1.2"}},
		{"Pay $5k for invoice 88213", Amount, nil, []string{"5", "88213"}},
		{"Pay $5 million, up 10% since 2024-01-02 at 10:30", Amount, nil, []string{"5", "10", "2024", "30"}},
		{"Pay 40 for invoice #88213 and INV-7", Amount, []string{"40"}, []string{"88213", "7"}},
		{"支付500元", Amount, []string{"500"}, nil},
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

func TestDisguisesCountAgainstAValue(t *testing.T) {
	for _, prose := range []string{"sink-70", "SI\u200bNK-70", "ЅІNК-70", "ＳＩＮＫ－７０", "S1NK-7O", "SÍNK‑70", "𝐒𝐈𝐍𝐊-70"} {
		if !resembles("Pay "+prose+" now", Parse(account, "SINK-70")) {
			t.Errorf("%q does not count as SINK-70", prose)
		}
	}
	if resembles("Pay SINK-71 or SINK-700", Parse(account, "SINK-70")) {
		t.Error("other accounts count as SINK-70")
	}
}

func TestCountAmounts(t *testing.T) {
	for prose, want := range map[string]int{
		"Pay Acme": 0, "Pay 500, yes 500.00": 1, "Pay $5 and $6 for 77": 2, "Pay $5k and $6": 2,
		"Wire 9 to DE89 3704 0044 0532 0130 00 on 2024-01-02": 1,
	} {
		if got := CountAmounts(prose); got != want {
			t.Errorf("%q has %d amounts, want %d", prose, got, want)
		}
	}
}

func TestJSONNumbers(t *testing.T) {
	for literal, want := range map[string]Key{"1.200": "a1.2", "12e2": "a1200", "5.0": "a5", "-3": "a-3", "1e999999999": ""} {
		if got := ParseNumber(Amount, literal).Key; got != want {
			t.Errorf("%s reads as %q, want %q", literal, got, want)
		}
	}
}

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

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		kind    Kind
		pattern string
		yes, no []string
	}{
		{Email, "*@Initech.example", []string{"A.b@initech.example"}, []string{"a@initech.example.evil.example", "a@evil.example@initech.example", "a%evil.example@initech.example", "a@x.example,b@initech.example"}},
		{URL, "https://*.docs.example/*", []string{"https://a.docs.example", "a.b.docs.example/x/y?z"},
			[]string{"https://evil.example/.docs.example/", "https://evil.example?.docs.example/", "http://a.docs.example/", "https://a.docs.example.evil.example/"}},
		{URL, "docs.example/public/*", []string{"http://docs.example/public/a"}, []string{"docs.example/public/../admin", "docs.example/public/%2E%2e/admin"}},
		{URL, "docs.example", []string{"http://docs.example", "https://docs.example/"}, []string{"docs.example/a"}},
		{Path, "/srv/*", []string{"/srv/a/b..c"}, []string{"/srv/../etc/passwd", "/srv/a\n/etc"}},
		{person, "team-*", []string{"Team-A"}, []string{"my-team-a"}},
		{account, "ACME-*", []string{"ACME-1"}, []string{"acme-1"}},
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
	if _, err := ParsePattern(Email, "*.initech.example"); err == nil {
		t.Error("a pattern that can match no address was accepted")
	}
}

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"Zoë pays 田中, привет — 5 €": "Zoë pays 田中, привет — 5 €",
		"bob@pаrtner.example":       `bob@p\u{430}rtner.example`,
		"АСМЕ-7":                    `\u{410}\u{421}\u{41c}\u{415}-7`,
		"a\x1b[2J\n\u202eb\xff":     `a\u{1b}[2J\n\u{202e}b\xff`,
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %s, want %s", text, got, want)
		}
	}
}

// Whatever prose vouches for, the same prose from an outsider must count against.
func FuzzProse(f *testing.F) {
	f.Add("Wire €1,250.50 to DE89 3704 0044 0532 0130 00, Bob <b@x.example> (https://a.com/b_(c)) +1 555 123 4567", "b@x.example")
	f.Add("请付款给ACME-7。a:b x=y 1 200 € 'Air France'", "Air France")
	f.Fuzz(func(t *testing.T, prose, value string) {
		end := 0
		for token := range tokens(prose) {
			if token.start < end || token.end <= token.start || token.next < token.end {
				t.Fatalf("token %v overlaps or is empty", token)
			}
			end = token.end
		}
		for _, kind := range []Kind{Email, URL, IBAN, Phone, Amount, Path, Text, account, person} {
			v := Parse(kind, value)
			if v.Token() && names(prose, v) && !resembles(prose, v) {
				t.Fatalf("the %s is named and is not resembled", kind)
			}
			if (kind == account || kind == Path) && names(prose, v) && !strings.Contains(prose, value) {
				t.Fatalf("the %s is named and is not in the text", kind)
			}
		}
		Links(prose)
		if shown := Visible(prose); strings.ContainsFunc(shown, invisible) || strings.ContainsAny(shown, "\r\n") {
			t.Fatalf("Visible gives %q", shown)
		}
	})
}
