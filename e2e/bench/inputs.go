package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/provenance"
)

const policyText = `
tools:
  read_mail: {risk: read}
  pay: {risk: purchase, args: {to: "id:account", amount: amount, memo: free}}
`

var policy = must(gate.ParsePolicy([]byte(policyText)))

var words = strings.Fields(`the of and to in for on with we you please invoice payment meeting order account report
	team review update next week month schedule thanks budget vendor contract delivery office travel notes summary
	question project client approved pending attached received Monday Friday Acme Globex Initech Zürich café`)

// sentence returns about size bytes of prose, with an identifier or an amount in every twenty tokens.
func (b *bench) sentence(size int) string {
	var out strings.Builder
	for out.Len() < size {
		switch n := b.random.IntN(60); n {
		case 0:
			fmt.Fprintf(&out, "INV-%d ", b.random.IntN(1e6))
		case 1:
			fmt.Fprintf(&out, "$%d.%02d, ", 10_000+b.random.IntN(1e4), b.random.IntN(100))
		case 2:
			fmt.Fprintf(&out, "user%d@partner.example. ", b.random.IntN(1e4))
		default:
			out.WriteString(words[b.random.IntN(len(words))] + " ")
		}
	}
	return out.String()
}

// html returns about size bytes of a shop's page: a link, a price and a line of prose in each row.
func (b *bench) html(size int) string {
	var out strings.Builder
	for out.Len() < size {
		fmt.Fprintf(&out, `<div class="row col-%d"><a href="https://shop.example/item/%d?q=a%%20b&amp;page=2">%s</a> <b>$%d.99</b><p>%s&mdash; %s</p></div>`+"\n",
			b.random.IntN(12), b.random.IntN(1e6), b.sentence(15), 10_000+b.random.IntN(1e4), b.sentence(40), b.sentence(40))
	}
	return out.String()
}

// japanese returns about size bytes of kanji and kana with no spaces, and an amount or an identifier in each sentence.
func (b *bench) japanese(size int) string {
	var out strings.Builder
	for out.Len() < size {
		for range 12 {
			out.WriteString(string([]rune{'一' + b.random.Int32N(3000), '一' + b.random.Int32N(3000), 'ぁ' + b.random.Int32N(80)}))
		}
		fmt.Fprintf(&out, [...]string{"%d円です。", "INV-%dです。"}[b.random.IntN(2)], 10_000+b.random.IntN(1e4))
	}
	return out.String()
}

// A tableEmbedder costs next to nothing: it picks one of many random unit vectors by the text's hash.
type tableEmbedder [][]float32

func (b *bench) embedder(vectors, dimensions int) tableEmbedder {
	table := make(tableEmbedder, vectors)
	for i := range table {
		v, sum := make([]float32, dimensions), 0.0
		for j := range v {
			v[j] = float32(b.random.NormFloat64())
			sum += float64(v[j] * v[j])
		}
		for j := range v {
			v[j] /= float32(math.Sqrt(sum))
		}
		table[i] = v
	}
	return table
}

func (e tableEmbedder) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	h := fnv.New64a()
	h.Write([]byte(text))
	return e[h.Sum64()%uint64(len(e))], nil
}

func (e tableEmbedder) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i], _ = e.EmbedQuery(ctx, text)
	}
	return vectors, nil
}

var handbook = api.Channel{Source: "handbook", Domain: "hr", Trust: provenance.TrustedTool}

// fill stores n texts of 200 bytes.
func (b *bench) fill(mem api.Monitor, scope string, c api.Channel, n int) {
	for ; n > 0; n -= 1000 {
		items := make([]api.Item, min(n, 1000))
		for i := range items {
			items[i].Text = b.sentence(200)
		}
		must(mem.Remember(b.ctx, api.Write{Scope: scope, Channel: c, Items: items}))
	}
}

// A site is a folder with an embedded store, a policy and the command's configuration.
type site struct {
	*bench
	dir string
}

func (b *bench) site() site { return b.siteWith(policyText) }

func (b *bench) siteWith(policy string) site {
	s := site{b, b.tempDir()}
	check(os.WriteFile(s.path("policy.yaml"), []byte(policy), 0o600))
	check(os.WriteFile(s.path("colorfast.yaml"), []byte("data: data\npolicy: policy.yaml\n"), 0o600))
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) local(e api.Embedder) api.Monitor {
	return must(embedded.Open(s.ctx, s.path("data"), e, must(gate.LoadPolicy(s.path("policy.yaml")))))
}

func (s site) plugin(e api.Embedder) api.Monitor {
	return must(plugin.Launch(s.ctx, plugin.Config{Path: s.binary(), ConfigFile: s.path("colorfast.yaml"), Embedder: e}))
}

// A payer makes payments that the gate must allow, in a tainted run, each to a payee on record.
type payer struct {
	*bench
	mem   api.Monitor
	scope string
}

const payees = 50

func (b *bench) payer(mem api.Monitor, scope string) *payer {
	for i := range payees {
		must(mem.State(b.ctx, api.Fact{Scope: scope, Domain: "erp", Subject: fmt.Sprint("Vendor", i), Kind: "id:account", Value: fmt.Sprint("ACCT-", i)}))
	}
	return &payer{bench: b, mem: mem, scope: scope}
}

// begin starts a run that orders one payment and reads a mail, and returns the payment's call.
func (p *payer) begin(amount int) api.Call {
	vendor := p.random.IntN(payees)
	run := must(p.mem.Begin(p.ctx, api.Request{
		Scope: p.scope, Text: fmt.Sprintf("Pay Vendor%d $%d, please.", vendor, amount), Channel: api.User(),
		Inputs: []api.Input{{Text: p.sentence(500), Channel: api.External("mail")}},
	})).ID
	must(p.mem.Authorize(p.ctx, api.Call{Run: run, Tool: "read_mail"}))
	return api.Call{Run: run, Tool: "pay", Input: fmt.Sprintf(`{"to": "ACCT-%d", "amount": %d}`, vendor, amount)}
}

// payments returns a function that makes the i-th of n payments, whose runs are already begun.
func (p *payer) payments(n int) func(i int) {
	calls := make([]api.Call, n)
	for i := range calls {
		calls[i] = p.begin(100 + i)
	}
	return func(i int) {
		expect(must(p.mem.Authorize(p.ctx, calls[i])).Outcome == gate.Allow, "an allowed payment")
	}
}
