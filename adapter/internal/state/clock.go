package state

import (
	"sync"
	"time"
)

// maxSkew is how far ahead of a host's clock the ledger may be and still set the time. A record
// from further ahead means that one of the two clocks is wrong, and the host then keeps to its own.
const maxSkew = 5 * time.Minute

// A clock gives the time of a snapshot. Within maxSkew it never steps back, and is never behind the ledger.
type clock struct {
	host func() time.Time

	mu   sync.Mutex
	last time.Time
}

// now returns the time, given the date of the ledger's last record.
func (c *clock) now(tail time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	host := c.host().Round(0).Truncate(time.Microsecond)
	now := host
	for _, floor := range []time.Time{c.last, tail} {
		if !floor.Before(now) && floor.Sub(host) <= maxSkew {
			now = floor.Add(time.Microsecond)
		}
	}
	c.last = now
	return now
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
