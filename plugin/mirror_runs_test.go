//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Begin(_ context.Context, r api.Request) (api.Run, error) {
	return filled[api.Run](r)
}

func (mirror) See(_ context.Context, run string, inputs []api.Input) error {
	return arrived(run, inputs)
}

func (mirror) Authorize(_ context.Context, c api.Call) (api.Verdict, error) {
	return filled[api.Verdict](c)
}

func (mirror) Observe(_ context.Context, r api.Result) (string, error) {
	return filled[string](r)
}

func (mirror) Retry(_ context.Context, run string) (api.Run, error) {
	return filled[api.Run](run)
}

func (mirror) End(_ context.Context, e api.Ending) error {
	return arrived(e)
}
