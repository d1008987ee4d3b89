package state

import (
	"sync"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

// A clock never steps back and is never behind the ledger, so that nothing expired
// is revived. While it is ahead of the host's it runs a little slow, and things still expire.
type clock struct {
	host func() time.Time

	mu   sync.Mutex
	read time.Time // the host's clock, when last was given
	last time.Time
}

func (c *clock) now(v *ledger.View) (time.Time, error) {
	var floor time.Time
	if v.Size() > 0 {
		r, err := v.Get(v.Size() - 1)
		if err != nil {
			return time.Time{}, err
		}
		floor = r.Time
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	host := c.host()
	now := host.Round(0)
	if !c.last.IsZero() {
		passed := host.Sub(c.read)
		now = later(now, c.last.Add(max(passed-passed/64, time.Microsecond)))
	}
	c.read, c.last = host, later(now, floor.Add(time.Microsecond))
	return c.last.Truncate(time.Microsecond), nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

func microsOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}
