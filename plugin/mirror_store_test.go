//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Remember(_ context.Context, w api.Write) ([]string, error) {
	return filled[[]string](w)
}

func (mirror) Search(_ context.Context, q api.Query) ([]api.Memory, error) {
	return filled[[]api.Memory](q)
}

func (mirror) Memories(_ context.Context, l api.Listing) ([]api.Memory, error) {
	return filled[[]api.Memory](l)
}

func (mirror) History(_ context.Context, scope, conversation string, last int) ([]api.Memory, error) {
	return filled[[]api.Memory](scope, conversation, last)
}

func (mirror) SetHistory(_ context.Context, scope, conversation string, ids []string) error {
	return arrived(scope, conversation, ids)
}

func (mirror) Clear(_ context.Context, scope, conversation string) error {
	return arrived(scope, conversation)
}

func (mirror) State(_ context.Context, f api.Fact) (api.Fact, error) {
	return filled[api.Fact](f)
}

func (mirror) Facts(_ context.Context, scope string) ([]api.Fact, error) {
	return filled[[]api.Fact](scope)
}
