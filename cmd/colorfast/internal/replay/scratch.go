package replay

import (
	"context"
	"errors"
	"os"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
)

// OnScratchStore calls work with a monitor on a temporary store, which it then removes.
func OnScratchStore(ctx context.Context, policy gate.Policy, work func(api.Monitor) error) (err error) {
	dir, err := os.MkdirTemp("", "colorfast-replay-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	m, err := embedded.Open(ctx, dir, lexical.New(), policy)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	return work(m)
}
