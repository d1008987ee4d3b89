// Package wait repeats what fails only because another process has a lock.
package wait

import (
	"context"
	"time"
)

// Patience bounds a wait for another process's lock, and a commit.
const Patience = time.Minute

// While repeats try, after a pause, while busy holds for its error, for up to Patience.
func While(ctx context.Context, pause time.Duration, busy func(error) bool, try func() error) error {
	for began := time.Now(); ; {
		err := try()
		if !busy(err) || time.Since(began) > Patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
