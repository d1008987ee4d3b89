package ledgertest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A Step is a point at which a ledger's database can fail.
type Step string

// The steps.
const (
	Read   Step = "read"      // a query fails
	Begin  Step = "begin"     // the lock cannot be had
	Lost   Step = "write"     // a commit fails and stores nothing
	Stored Step = "committed" // a commit fails, but is stored
)

var faults sync.Map // from a database's URL to a func(Step) error

func init() {
	store.Wrap = func(url string, c store.Conn) store.Conn { return &faultyConn{Conn: c, url: url} }
}

// A faultyConn tells from its statements which step a connection is at.
type faultyConn struct {
	store.Conn
	url           string
	inTransaction bool
}

func (c *faultyConn) Run(ctx context.Context, stmts ...store.Stmt) error {
	var step Step
	switch verb, rest, _ := strings.Cut(stmts[0].SQL, " "); verb {
	case "BEGIN":
		if c.inTransaction = true; rest != "" && !strings.HasSuffix(rest, "READ ONLY") {
			step = Begin
		}
	case "ROLLBACK":
		c.inTransaction = false
	case "INSERT", "UPDATE", "DELETE", "COMMIT":
		step = Lost
	case "SELECT":
		if !c.inTransaction {
			step = Read
		}
	}
	if err := c.fail(step); err != nil {
		return err
	}
	if err := c.Conn.Run(ctx, stmts...); err != nil || stmts[len(stmts)-1].SQL != "COMMIT" {
		return err
	}
	c.inTransaction = false
	return c.fail(Stored)
}

func (c *faultyConn) fail(step Step) error {
	if f, ok := faults.Load(c.url); ok && step != "" {
		return f.(func(Step) error)(step)
	}
	return nil
}

// ErrFault is the error that FailOnce injects.
var ErrFault = errors.New("injected fault")

// Inject has f called at each step of every ledger in this process whose Config.URL is url,
// whenever it was opened. An error from f fails the step. It lasts until stop is called,
// another Inject replaces it, or the test ends.
func Inject(t testing.TB, url string, f func(Step) error) (stop func()) {
	faults.Store(url, f)
	stop = func() { faults.Delete(url) }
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
