//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Backfill(_ context.Context, done []api.Embedding) ([]api.Memory, error) {
	return filled[[]api.Memory](done)
}

func (mirror) Health(context.Context) (api.Health, error) { return filled[api.Health]() }
