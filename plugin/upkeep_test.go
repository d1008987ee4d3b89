//go:build unix

package plugin_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
)

func TestTheHostsEmbedderFails(t *testing.T) {
	apitest.RunEmbedder(t, func(t *testing.T, dir string, e api.Embedder) api.Monitor {
		c := realConfig(t, mail)
		config := "data: .\npolicy: policy.json\n"
		policy, err := json.Marshal(apitest.Policy())
		c.ConfigFile, c.Embedder = filepath.Join(dir, "colorfast.yaml"), e
		check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "policy.json"), policy, 0o600), os.WriteFile(c.ConfigFile, []byte(config), 0o600)))
		return launch(t, c)
	})
}

func TestTheHostGetsThePluginsMetrics(t *testing.T) {
	c, reader := realConfig(t, mail), metric.NewManualReader()
	c.Meter = metric.NewMeterProvider(metric.WithReader(reader))
	m := launch(t, c)
	check(t, second(m.Authorize(t.Context(), api.Call{Run: begin(t, m), Tool: "unlisted", Input: "{}"})))

	var collected metricdata.ResourceMetrics
	check(t, reader.Collect(t.Context(), &collected))
	got := map[string]int64{}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			got[m.Name] = data.DataPoints[0].Value
		case metricdata.Gauge[int64]:
			got[m.Name] = data.DataPoints[0].Value
		case metricdata.Histogram[float64]:
			got[m.Name] = int64(data.DataPoints[0].Count)
		}
	}
	if len(got) != 6 || got["colorfast.run.memory.usage"] == 0 ||
		got["colorfast.verdict.count"] != 1 || got["colorfast.verdict.duration"] != 1 || got["colorfast.approval.pending"] != 1 {
		t.Errorf("metrics: %v", got)
	}
}
