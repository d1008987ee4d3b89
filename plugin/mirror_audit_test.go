//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Why(_ context.Context, id string) ([]api.Entry, error) {
	return filled[[]api.Entry](id)
}

func (mirror) Log(_ context.Context, q api.LogQuery) ([]api.Entry, error) {
	return filled[[]api.Entry](q)
}

func (mirror) Revoke(_ context.Context, r api.Revocation) (api.Impact, error) {
	return filled[api.Impact](r)
}

func (mirror) Lift(_ context.Context, revocation, by string) error {
	return arrived(revocation, by)
}

func (mirror) Forget(_ context.Context, e api.Erasure) (api.Impact, error) {
	return filled[api.Impact](e)
}

func (mirror) Checkpoint(_ context.Context) (api.Checkpoint, error) {
	return filled[api.Checkpoint]()
}

func (mirror) Verify(_ context.Context, checkpoint string) (api.Report, error) {
	return filled[api.Report](checkpoint)
}
