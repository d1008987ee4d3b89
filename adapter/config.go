package adapter

import (
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/metric"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/ledger"
)

// Config is what Open needs.
type Config struct {
	Ledger  ledger.Config
	Backend Backend // the monitor closes it, also if Open fails
	Policy  gate.Policy
	// Embedder may be nil if callers bring their own vectors, or need none.
	Embedder api.Embedder
	// Dimensions is the size of those vectors. With an Embedder it is measured, unless that is down.
	// With neither, the store is not created or checked.
	Dimensions int
	Reranker   api.Reranker // orders the best results of recall; none if nil

	Logger zerolog.Logger       // silent if zero; never given memory text or argument values
	Meter  metric.MeterProvider // OpenTelemetry's global one if nil

	FactTTL     time.Duration    // how long a tool's facts last; 30 days if zero
	ApprovalTTL time.Duration    // how long a held call can be approved and run; 7 days if zero
	RunTTL      time.Duration    // how long an idle run is kept; 1 hour if zero
	Retention   time.Duration    // how long text, arguments and value digests are kept; for ever if zero
	RunMemory   int64            // how many bytes open runs may hold; 1 GiB if zero
	Now         func() time.Time // time.Now if nil
}

// An Option changes a Config. The Open functions of the backends take them.
type Option func(*Config)

// WithLogger makes the monitor log to l.
func WithLogger(l zerolog.Logger) Option { return func(c *Config) { c.Logger = l } }

// WithReranker has r order the best results of recall.
func WithReranker(r api.Reranker) Option { return func(c *Config) { c.Reranker = r } }

// WithRetention has the monitor erase, day by day, what is older than age. See api.Erasure's Before.
func WithRetention(age time.Duration) Option { return func(c *Config) { c.Retention = age } }

// WithLedger puts the ledger, or its key, in another place than the default.
// Fields left empty keep their default.
func WithLedger(l ledger.Config) Option {
	return func(c *Config) {
		if l.URL == "" {
			l.URL = c.Ledger.URL
		}
		c.Ledger = l
	}
}
