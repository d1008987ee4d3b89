package main

import (
	"fmt"
	"sync"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
)

// heldCalls times listing, at a usual number of held calls and ten times that. Each user has 50.
func heldCalls(b *bench) {
	names := []string{"one user's pending calls", "the same, plugin", "a page of 25 pending calls", "the pending gauge",
		"the gauge, once all have expired", "a process's first listing of one user's", "its first of everyone's, which makes the index",
		"one user's pending calls, command"}
	n := b.n(5000)
	usual, tenfold := b.listHolds(n), b.listHolds(10*n)
	for i, name := range names {
		timeRow(fmt.Sprintf("%s, of %d held", name, 10*n), tenfold[i], fmt.Sprint(n), usual[i])
	}
}

func (b *bench) listHolds(n int) []time.Duration {
	s, embedder := b.site(), b.embedder(16, 384)
	mem, users := s.local(embedder), max(n/50, 1)
	var hosts sync.WaitGroup
	for host := range 50 {
		hosts.Go(func() {
			for i := host; i < n; i += 50 {
				run := must(mem.Begin(b.ctx, api.Request{Scope: fmt.Sprint("u", i%users), Channel: api.User()}))
				must(mem.Authorize(b.ctx, api.Call{Run: run.ID, Tool: "pay", Input: fmt.Sprintf(`{"to": "X-%d", "amount": 12}`, i)}))
				check(mem.End(b.ctx, api.Ending{Run: run.ID}))
			}
		})
	}
	hosts.Wait()
	check(mem.Close())

	reader := sdk.NewManualReader()
	var ahead time.Duration
	mem = must(embedded.Open(b.ctx, s.path("data"), embedder, policy, func(c *adapter.Config) {
		c.Meter, c.Now = sdk.NewMeterProvider(sdk.WithReader(reader)), func() time.Time { return time.Now().Add(ahead) }
	}))
	defer mem.Close()
	remote := s.plugin(embedder)
	defer remote.Close()
	list := func(mem api.Monitor, q api.ApprovalQuery, want int) func(int) {
		q.States = []api.ApprovalState{api.Pending}
		return func(int) { expect(len(must(mem.Approvals(b.ctx, q))) == want, "the whole list") }
	}
	gauge := func(int) { check(reader.Collect(b.ctx, new(metricdata.ResourceMetrics))) }
	ofOne, each := api.ApprovalQuery{Scope: "u0"}, (n+users-1)/users

	first := once(func() { list(mem, ofOne, each)(0) }).time
	indexing := once(func() { gauge(0) }).time
	times := race(20, 1, list(mem, ofOne, each), list(remote, ofOne, each), list(mem, api.ApprovalQuery{Limit: 25}, min(n, 25)), gauge)
	command := s.command("approvals", "--scope", "u0").time
	ahead = 8 * 24 * time.Hour
	list(mem, ofOne, 0)(0)
	return append(times, race(20, 1, gauge)[0], first, indexing, command)
}
