// Package metrics reports a monitor's figures to OpenTelemetry, for one in this process and for a plugin alike.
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

// Metrics are one monitor's instruments.
type Metrics struct {
	verdicts   metric.Int64Counter
	latency    metric.Float64Histogram
	collection metric.Registration
	attributes map[verdictClass]metric.MeasurementOption
}

type verdictClass struct {
	outcome gate.Outcome
	risk    provenance.Risk
}

// New makes the instruments, with the global provider if that is nil. It calls health whenever they are collected.
func New(provider metric.MeterProvider, health func(context.Context) (api.Health, error)) (*Metrics, error) {
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	meter := provider.Meter("github.com/colorfast/colorfast")
	verdicts, err1 := meter.Int64Counter("colorfast.verdict.count", metric.WithUnit("{verdict}"), metric.WithDescription("Tool calls judged"))
	latency, err2 := meter.Float64Histogram("colorfast.verdict.duration", metric.WithUnit("s"), metric.WithDescription("Time to a durable verdict"),
		metric.WithExplicitBucketBoundaries(.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, 1))
	collection, err3 := observe(meter, health)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	attributes := map[verdictClass]metric.MeasurementOption{}
	for _, outcome := range []gate.Outcome{gate.Allow, gate.Ask, gate.Deny} {
		for risk := range provenance.Read + 1 {
			attributes[verdictClass{outcome, risk}] = metric.WithAttributes(
				attribute.String("colorfast.verdict.outcome", string(outcome)), attribute.Stringer("colorfast.tool.risk", risk))
		}
	}
	return &Metrics{verdicts, latency, collection, attributes}, nil
}

func observe(meter metric.Meter, health func(context.Context) (api.Health, error)) (metric.Registration, error) {
	pending, err1 := meter.Int64ObservableGauge("colorfast.approval.pending", metric.WithUnit("{approval}"),
		metric.WithDescription("Held calls that wait for a person"))
	memory, err2 := meter.Int64ObservableUpDownCounter("colorfast.run.memory.usage", metric.WithUnit("By"),
		metric.WithDescription("Memory that open runs are reckoned to hold"))
	rewritten, err3 := meter.Int64ObservableCounter("colorfast.point.rewritten", metric.WithUnit("{read}"),
		metric.WithDescription("Reads of a point that no longer matches its digest"))
	deferred, err4 := meter.Int64ObservableCounter("colorfast.embedding.deferred", metric.WithUnit("{text}"),
		metric.WithDescription("Texts that the embedder did not embed in time"))
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		h, err := health(ctx)
		if err != nil {
			return err
		}
		o.ObserveInt64(pending, h.PendingApprovals)
		o.ObserveInt64(memory, h.RunMemory)
		o.ObserveInt64(rewritten, h.RewrittenReads)
		o.ObserveInt64(deferred, h.DeferredEmbeddings)
		return nil
	}, pending, memory, rewritten, deferred)
}

// Decided counts a verdict that was asked for at started.
func (m *Metrics) Decided(ctx context.Context, v api.Verdict, started time.Time) {
	attributes, ok := m.attributes[verdictClass{v.Outcome, v.Risk}]
	if !ok {
		return
	}
	m.verdicts.Add(ctx, 1, attributes)
	m.latency.Record(ctx, time.Since(started).Seconds(), attributes)
}

// Close stops the collection.
func (m *Metrics) Close() error { return m.collection.Unregister() }
