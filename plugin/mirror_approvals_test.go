//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) Hold(_ context.Context, verdict string) (api.Approval, error) {
	return filled[api.Approval](verdict)
}

func (mirror) Approvals(_ context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	return filled[[]api.Approval](q)
}

func (mirror) Decide(_ context.Context, d api.Decision) (api.Approval, error) {
	return filled[api.Approval](d)
}

func (mirror) Claim(_ context.Context, approval string) (api.Approval, error) {
	return filled[api.Approval](approval)
}

func (mirror) Finish(_ context.Context, approval string, failed bool) error {
	return arrived(approval, failed)
}

func (mirror) Endorse(_ context.Context, memory, by string) (api.Memory, error) {
	return filled[api.Memory](memory, by)
}
