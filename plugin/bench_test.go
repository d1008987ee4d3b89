//go:build unix

package plugin_test

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin/internal/wire"
	"github.com/colorfast/colorfast/provenance"
)

var bareHandshake = goplugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "BARE_PLUGIN", MagicCookieValue: "yes"}

// serveBare serves with go-plugin's defaults. Only its health check is ever called.
func serveBare() {
	goplugin.Serve(&goplugin.ServeConfig{HandshakeConfig: bareHandshake, Plugins: wire.Plugins(nil), GRPCServer: goplugin.DefaultGRPCServer})
}

// An instant monitor answers at once, so a call's time is all the plugin's.
type instant struct{ stub }

var (
	sentence = strings.Repeat("Acme's invoices go to accounts payable. ", 6)
	memories = slices.Repeat([]api.Memory{{
		ID: "01943f6e-7c1a-7b3e-9d2f-5a8c1e4b7d90", Text: sentence, Role: api.RoleUser, Conversation: "chat-42", Status: api.Intact, Score: 0.8,
		Label: provenance.Label{Record: "r1234", Scope: "ana", Source: "user", Trust: provenance.UserHistory, Time: time.Now(), Step: provenance.StepRequest},
	}}, 20)
)

func (instant) Begin(context.Context, api.Request) (api.Run, error) {
	return api.Run{ID: memories[0].ID, History: memories, Recalled: memories[:8]}, nil
}

func (instant) End(context.Context, api.Ending) error { return nil }

func (instant) Search(context.Context, api.Query) ([]api.Memory, error) { return memories[:10], nil }

func (instant) Authorize(_ context.Context, c api.Call) (api.Verdict, error) {
	return api.Verdict{ID: "r1235", Tool: c.Tool, Input: c.Input, Outcome: gate.Allow, Reason: "every value is vouched", Support: []string{"r7", "r1234"}}, nil
}

// BenchmarkAdded times what the plugin adds to an operation, in turn with an
// empty call to a bare go-plugin over AutoMTLS. round-trips is their ratio.
func BenchmarkAdded(b *testing.B) {
	c := stubConfig(b, "instant")
	m, ctx := launch(b, c), b.Context()
	client := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: bareHandshake, Plugins: wire.Plugins(nil), Cmd: exec.Command(c.Path), AutoMTLS: true,
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC}, Logger: hclog.NewNullLogger(),
	})
	defer client.Kill()
	bare, err := client.Client()
	check(b, err)

	run, vector := memories[0].ID, make([]float32, 1536)
	for _, op := range []struct {
		name string
		call func() error
	}{
		{"Authorize", func() error {
			return second(m.Authorize(ctx, api.Call{Run: run, Tool: "pay", Input: `{"account":"ACME-AP-7","amount":1200}`}))
		}},
		{"Observe", func() error { return second(m.Observe(ctx, api.Result{Run: run, Verdict: "r1235", Text: sentence})) }},
		{"End", func() error { return m.End(ctx, api.Ending{Run: run, Answer: sentence, Vector: vector}) }},
		{"Search", func() error { return second(m.Search(ctx, api.Query{Scope: "ana", Vector: vector, Limit: 10})) }},
		{"Begin", func() error {
			return second(m.Begin(ctx, api.Request{Scope: "ana", Text: sentence, Channel: api.User(), Vector: vector, History: 20, Recall: 8}))
		}},
	} {
		b.Run(op.name, func(b *testing.B) {
			var ours, empty []time.Duration
			for b.Loop() {
				ours, empty = append(ours, timed(b, op.call)), append(empty, timed(b, bare.Ping))
			}
			b.ReportMetric(typical(ours), "ns/op")
			b.ReportMetric(typical(empty), "ns/empty-call")
			b.ReportMetric(typical(ours)/typical(empty), "round-trips")
		})
	}
}

func second[T any](_ T, err error) error { return err }

// timed returns the mean of a few calls, made back to back so that the process is awake.
func timed(b *testing.B, call func() error) time.Duration {
	const calls = 3
	start := time.Now()
	for range calls {
		if err := call(); err != nil {
			b.Fatal(err)
		}
	}
	return time.Since(start) / calls
}

// typical returns the tenth percentile, which other work on the machine hardly moves.
func typical(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/10])
}
