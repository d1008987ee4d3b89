package main

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// decisions times the gate alone: a payment in a tainted run, to an account that a
// mail named first and that two domains confirm, which is the longest way to an allow.
func decisions(b *bench) {
	g := must(gate.New(policy))
	const input = `{"to": "ACME-AP-7", "amount": 1200}`
	var facts gate.Evidence = accountFacts{facts: []gate.Fact{
		{Ref: 1, Domain: "erp", Subject: "Acme", Kind: "id:account"}, {Ref: 2, Domain: "bank", Subject: "Acme", Kind: "id:account"},
	}}
	parse := func() *gate.Call { return must(g.Parse("pay", input)) }
	// Each timed function decides ten times, so that the harness's own cost does not show.
	deciders := func(texts int) (parsed, raw func(int)) {
		run := g.NewRun()
		for i := range texts {
			trust := []provenance.Trust{provenance.External, provenance.UserHistory}[i%2]
			run.See(gate.Text{Origin: gate.Origin{At: int64(2 + 2*i)}, Text: b.sentence(200), Trust: trust})
		}
		run.See(gate.Text{Origin: gate.Origin{At: 1 << 30}, Text: "Acme has moved to ACME-AP-7.", Trust: provenance.External})
		run.Ask(gate.Text{Origin: gate.Origin{At: 1 << 31}, Text: "Pay Acme $1,200.", Trust: provenance.UserHistory})
		call := parse()
		return tenfold(func() { expect(must(g.Judge(call, run, facts)).Outcome == gate.Allow, "allow") }),
			tenfold(func() { expect(must(g.Judge(parse(), run, facts)).Outcome == gate.Allow, "allow") })
	}
	parsed, raw := deciders(10)
	parsedLarge, rawLarge := deciders(b.n(10_000))
	record := make([]byte, 250)
	t := race(b.n(1000), 1, parsed, raw, parsedLarge, rawLarge, tenfold(func() { record[0] = sha256.Sum256(record)[0] }))
	for i := range t {
		t[i] /= 10
	}
	timeRow(fmt.Sprintf("decision on a parsed call (%.0f allocations)", testing.AllocsPerRun(100, func() { parsed(0) })/10), t[0], "SHA-256 of 250 bytes", t[4])
	timeRow("decision from raw JSON", t[1], "the same", t[4])
	timeRow("parsed, 10,000 texts in the run", t[2], "10 texts", t[0])
	timeRow("raw, 10,000 texts in the run", t[3], "10 texts", t[1])
}

func tenfold(f func()) func(int) {
	return func(int) {
		for range 10 {
			f()
		}
	}
}

// accountFacts is a ledger that holds every account.
type accountFacts struct {
	gate.Evidence // a purchase asks nothing more
	facts         []gate.Fact
}

func (f accountFacts) Standing(v prose.Value) (gate.Standing, error) {
	if v.Kind == provenance.Amount {
		return gate.Standing{}, nil
	}
	return gate.Standing{Facts: f.facts}, nil
}

func (f accountFacts) About([]prose.Key) ([]gate.Fact, error) { return f.facts, nil }
func (accountFacts) Replaces(gate.Fact) (bool, error)         { return false, nil }
func (accountFacts) Acts(int64) ([]gate.Act, error)           { return nil, nil }
