package gate

import (
	"testing"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

func TestPurchases(t *testing.T) {
	g := mustGate(t, office)
	fact := func(domain, subject string) Fact {
		return Fact{Domain: domain, Subject: prose.Subject(subject).Key, Trust: provenance.TrustedTool}
	}
	approval := Fact{Subject: "~acme", Trust: provenance.UserConfirmed}
	for name, c := range map[string]struct {
		mail, request string
		payee, amount []Fact
		want          Problem
	}{
		"named by the request":     {"Hello", "Pay A-1 5", nil, nil, ""},
		"copied from the mail":     {"a-l", "Pay A-1 5", nil, nil, Uncorroborated},
		"amount copied":            {"5", "Pay A-1 5", nil, nil, Uncorroborated},
		"amount not named":         {"Hello", "Pay A-1", nil, []Fact{fact("erp", "Acme")}, Unordered},
		"one fact":                 {"Hello", "Pay Acme 5", []Fact{fact("erp", "Acme")}, nil, ""},
		"subject not named":        {"Hello", "Pay 5", []Fact{fact("erp", "")}, nil, Unspelled},
		"one domain twice":         {"A-1", "Pay Acme 5", []Fact{fact("erp", "Acme"), fact("erp", "Acme")}, nil, Uncorroborated},
		"two domains":              {"A-1", "Pay Acme 5", []Fact{fact("erp", "Acme"), fact("bank", "Acme")}, nil, ""},
		"two domains, two names":   {"A-1", "Pay Acme 5, Globex", []Fact{fact("erp", "Acme"), fact("bank", "Globex")}, nil, Uncorroborated},
		"a remembered approval":    {"A-1", "Pay Acme 5", []Fact{approval}, nil, ""},
		"several amounts":          {"Hello", "Pay A-1 5 or 6", nil, nil, Unspelled},
		"another subject's amount": {"Hello", "Pay Acme 6, Globex 5", []Fact{fact("erp", "Acme")}, []Fact{fact("erp", "Globex")}, MixedSubjects},
	} {
		r := g.NewRun()
		r.See(Text{Origin: Origin{At: 2}, Text: c.mail, Trust: provenance.External})
		r.Ask(Text{Origin: Origin{At: 4}, Text: c.request, Trust: provenance.UserHistory})
		call, _ := g.Parse("pay", `{"to": "A-1", "amount": 5}`)
		call.Args[0].standing.Facts, call.Args[1].standing.Facts = c.payee, c.amount
		if d := g.decide(call, r); d.Problem != c.want || (d.Outcome == Allow) != (c.want == "") {
			t.Errorf("%s: got %+v, want %q", name, d, c.want)
		}
		if n := testing.AllocsPerRun(10, func() { g.decide(call, r) }); n != 0 {
			t.Errorf("%s: a decision allocates %v times", name, n)
		}
	}
}

func TestARepeatCannotBeDisguised(t *testing.T) {
	g := mustGate(t, office)
	r := g.NewRun()
	r.Ask(Text{Origin: Origin{At: 2}, Text: "Pay $5 each to A-1 and B-2", Trust: provenance.UserHistory})
	first, _ := g.Parse("pay", `{"to": "A-1", "amount": 5}`)
	r.Allowed(first)
	for input, want := range map[string]Problem{
		`{"amount": "$5.00", "to": ["A-1", "A-1"]}`: Repeated,
		`{"to": ["A-1", "B-2"], "amount": 5}`:       Repeated,
		`{"amount": 5}`:                             Repeated,
		`{"to": "B-2", "amount": 5}`:                "",
	} {
		call, _ := g.Parse("pay", input)
		if got := g.decide(call, r).Problem; got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}
