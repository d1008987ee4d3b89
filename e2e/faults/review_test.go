package faults

import (
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
)

// A hold of the first release names neither its request nor a cause.
func TestReviewOfAFormat1Hold(t *testing.T) {
	c := &clock{day}
	h, err := openDir(t, unpack(t, format1), c.option)
	check(t, err)
	u := h.as(t, "ana")
	pending, err := u.Approvals(u.ctx, api.ApprovalQuery{Scope: "ana", States: []api.ApprovalState{api.Pending}})
	check(t, err)
	wantLines(t, pending, func(a api.Approval) string { return a.Tool }, "pay")
	review, err := u.Review(u.ctx, api.Decision{ID: pending[0].ID})
	if check(t, err); review.Request.Text != "Pay Acme $120." {
		t.Errorf("the request is %+v", review.Request)
	}
	tallies, err := u.Count(u.ctx, api.Selection{Kinds: []string{"hold"}, Tool: "pay"}, []api.Grouping{api.ByCause})
	check(t, err)
	wantLines(t, tallies, func(n api.Tally) string { return n.Cause }, pending[0].Reason)
}
