// Package metrics reports the monitor's figures to OpenTelemetry.
// Metrics are one monitor's instruments.
package metrics

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

type Metrics struct {
	verdicts, rewritten metric.Int64Counter
	latency             metric.Float64Histogram
	pending             metric.Registration
	attributes          map[verdictClass]metric.MeasurementOption
}

type verdictClass struct {
	outcome gate.Outcome
	risk    provenance.Risk
}

// New makes the instruments. It calls countPending whenever they are collected.
func New(provider metric.MeterProvider, countPending func(context.Context) (int, error)) (*Metrics, error) {
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	meter := provider.Meter("github.com/colorfast/colorfast")
	verdicts, err1 := meter.Int64Counter("colorfast.verdicts", metric.WithDescription("Tool calls judged"))
	rewritten, err2 := meter.Int64Counter("colorfast.points.rewritten", metric.WithDescription("Reads of a point that no longer matches its digest"))
	latency, err3 := meter.Float64Histogram("colorfast.verdict.duration", metric.WithUnit("s"), metric.WithDescription("Time to a durable verdict"),
		metric.WithExplicitBucketBoundaries(.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, 1))
	gauge, err4 := meter.Int64ObservableGauge("colorfast.approvals.pending", metric.WithDescription("Held calls that wait for a person"))
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	pending, err := meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		n, err := countPending(ctx)
		if err == nil {
			o.ObserveInt64(gauge, int64(n))
		}
		return err
	}, gauge)
	if err != nil {
		return nil, err
	}
	attributes := map[verdictClass]metric.MeasurementOption{}
	for _, outcome := range []gate.Outcome{gate.Allow, gate.Ask, gate.Deny} {
		for risk := range provenance.Read + 1 {
			attributes[verdictClass{outcome, risk}] = metric.WithAttributes(attribute.String("verdict", string(outcome)), attribute.Stringer("risk", risk))
		}
	}
	return &Metrics{verdicts, rewritten, latency, pending, attributes}, nil
}

// Decided counts a verdict.
func (m *Metrics) Decided(ctx context.Context, v api.Verdict, took time.Duration) {
	attributes := m.attributes[verdictClass{v.Outcome, v.Risk}]
	m.verdicts.Add(ctx, 1, attributes)
	m.latency.Record(ctx, took.Seconds(), attributes)
}

// Rewritten counts a read of a rewritten point.
func (m *Metrics) Rewritten(ctx context.Context) { m.rewritten.Add(ctx, 1) }

// Close stops the collection.
func (m *Metrics) Close() error {
	return m.pending.Unregister()
}
