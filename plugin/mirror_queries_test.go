//go:build unix

package plugin_test

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
)

func (mirror) CountApprovals(_ context.Context, q api.ApprovalQuery) ([]api.ApprovalCount, error) {
	return filled[[]api.ApprovalCount](q)
}

func (mirror) Review(_ context.Context, d api.Decision) (api.Review, error) {
	return filled[api.Review](d)
}

func (mirror) Find(_ context.Context, s api.Selection) ([]api.Entry, error) {
	return filled[[]api.Entry](s)
}

func (mirror) Count(_ context.Context, s api.Selection, by []api.Grouping) ([]api.Tally, error) {
	return filled[[]api.Tally](s, by)
}
