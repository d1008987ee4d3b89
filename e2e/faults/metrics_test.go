package faults

import (
	"maps"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// collect returns each series' value or, for a histogram, its count, and the sum of all durations.
func collect(t *testing.T, reader metric.Reader) (series map[string]int64, seconds float64) {
	var collected metricdata.ResourceMetrics
	check(t, reader.Collect(t.Context(), &collected))
	series = map[string]int64{}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			name := func(s attribute.Set) string { return m.Name + "{" + s.Encoded(attribute.DefaultEncoder()) + "}" }
			var points []metricdata.DataPoint[int64]
			switch data := m.Data.(type) {
			case metricdata.Sum[int64]:
				points = data.DataPoints
			case metricdata.Gauge[int64]:
				points = data.DataPoints
			case metricdata.Histogram[float64]:
				for _, p := range data.DataPoints {
					series[name(p.Attributes)], seconds = int64(p.Count), seconds+p.Sum
				}
			}
			for _, p := range points {
				series[name(p.Attributes)] = p.Value
			}
		}
	}
	return series, seconds
}

func TestMetrics(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		const pending, commit = "colorfast.approval.pending{}", 5 * time.Millisecond
		reader, c := metric.NewManualReader(), new(clock)
		u := at.open(t, c.option, func(c *adapter.Config) { c.Meter = metric.NewMeterProvider(metric.WithReader(reader)) }).as(t, "ana")
		want := map[string]int64{pending: 0, "colorfast.point.rewritten{}": 0, "colorfast.embedding.deferred{}": 0}
		compare := func(when string) (seconds float64) {
			t.Helper()
			got, seconds := collect(t, reader)
			delete(got, "colorfast.run.memory.usage{}")
			if !maps.Equal(got, want) {
				t.Fatalf("%s:\n got %v\nwant %v", when, got, want)
			}
			return seconds
		}
		compare("at first")

		run, started := u.lured("Write to "+friend), time.Now()
		ledgertest.Inject(t, at.Ledger.URL, func(s ledgertest.Step) error {
			if s == ledgertest.Stored {
				time.Sleep(commit)
			}
			return nil
		})
		u.call(send(run, friend), gate.Allow)
		u.call(send(run, friend), gate.Allow)
		held := u.call(send(run, thief), gate.Ask).Approval
		u.call(send(run, thief), gate.Ask) // the same entry
		u.call(grant(run), gate.Ask)
		u.call(api.Call{Run: run, Tool: "pay", Input: "{"}, gate.Deny)
		_, err := u.try(pay("no such run", "ACME-7"))
		u.expect(err != nil, "a call with no run was judged")
		for class, n := range map[string]int64{
			"{risk=effect,verdict=allow}": 2, "{risk=effect,verdict=ask}": 2, "{risk=credential,verdict=ask}": 1, "{risk=purchase,verdict=deny}": 2,
		} {
			class = strings.NewReplacer("risk", "colorfast.tool.risk", "verdict", "colorfast.verdict.outcome").Replace(class)
			want["colorfast.verdict.count"+class], want["colorfast.verdict.duration"+class] = n, n
		}
		want[pending] = 2
		if seconds := compare("after seven calls"); seconds < (6*commit).Seconds() || seconds > time.Since(started).Seconds() {
			t.Errorf("six slow commits took %v seconds", seconds)
		}

		at.open(t, c.option).as(t, "ana").decide(api.Decision{ID: held, Approve: true})
		want[pending] = 1
		compare("after another monitor's approval")
		c.at, want[pending] = 8*day, 0
		compare("after expiry")

		u.remember(api.User(), "This one is left alone.")
		points, err := u.store.Get(u.ctx, []string{u.remember(api.User(), "Bob is at "+friend)}, true)
		check(t, err)
		u.search("Bob")
		compare("after reading intact points")
		points[0].Text = lure
		check(t, u.store.Put(u.ctx, points))
		u.search("Bob")
		u.memories(api.Listing{})
		want["colorfast.point.rewritten{}"] = 2
		compare("after reading a rewritten point twice")

		check(t, u.Close())
		maps.DeleteFunc(want, func(name string, _ int64) bool { return !strings.HasPrefix(name, "colorfast.verdict.") })
		compare("after Close")
	})
}
