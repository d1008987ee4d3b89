package ledgertest

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A Step is a point at which a ledger's database can fail.
type Step = store.Step

// The steps.
const (
	Read   = store.Read      // a query fails
	Begin  = store.Begin     // the lock cannot be had
	Lost   = store.Write     // a commit fails and stores nothing
	Stored = store.Committed // a commit fails, but is stored
)

// ErrFault is the error that FailOnce injects.
var ErrFault = errors.New("injected fault")

// Inject has f called at each step of every ledger in this process whose Config.URL is url,
// whenever it was opened. An error from f fails the step. It lasts until stop is called,
// another Inject replaces it, or the test ends.
func Inject(t testing.TB, url string, f func(Step) error) (stop func()) {
	store.Faults.Store(url, f)
	stop = func() { store.Faults.Delete(url) }
	t.Cleanup(stop)
	return stop
}

// FailOnce lets step pass skip times and then fails it once. fired reports whether it has.
func FailOnce(t testing.TB, url string, step Step, skip int) (fired func() bool) {
	var seen atomic.Int64
	Inject(t, url, func(s Step) error {
		if s == step && seen.Add(1) == int64(skip)+1 {
			return ErrFault
		}
		return nil
	})
	return func() bool { return seen.Load() > int64(skip) }
}
