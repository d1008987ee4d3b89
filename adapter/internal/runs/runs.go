// Package runs follows what a model is shown for a request, and judges what it then does.
package runs

import (
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/approvals"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/points"
	"github.com/colorfast/colorfast/adapter/internal/recall"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
)

// A Service holds the open runs of one monitor.
type Service struct {
	*points.Store
	Gate      *gate.Gate
	Recall    *recall.Service
	Approvals *approvals.Service

	FactTTL   time.Duration
	RunTTL    time.Duration
	MaxMemory int64 // that open runs may hold
	Now       func() time.Time

	registry registry
}

// A run is one request.
type run struct {
	id string
	*model
	state.Reader
	request api.Request
	nested  bool
	silent  bool         // its messages are not stored
	message *label.Draft // the request, until it is stored
	used    time.Time    // guarded by the registry
	account

	requestID string // of the message that holds the user's words
	resumed   *resumption

	queued map[int64]bool // the holds that this run asked for
}

// A model is what one model context has seen and done. Nested and following runs share it.
// Its lock guards them all.
type model struct {
	*label.Context
	calls map[string]*judged // by verdict, until the result is seen

	acted   bool
	retried bool
	retry   *gate.Call // the first call that was told to retry
	joined  bool       // several runs share it, so it cannot be retried

	foreignRuns atomic.Int64 // how many runs of other scopes were nested in it; read without the lock
}
