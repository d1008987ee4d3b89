package apitest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// Listed returns the IDs of the held calls that a query selects.
func (h Host) Listed(q api.ApprovalQuery) (ids []string) {
	h.Helper()
	found, err := h.Mem.Approvals(h.Context(), q)
	h.OK(err)
	for _, a := range found {
		ids = append(ids, a.ID)
	}
	return ids
}

func same(h Host, what string, got []string, want ...string) {
	h.Helper()
	equal(h, what, strings.Join(got, ", "), strings.Join(want, ", "))
}

var queueTests = map[string]func(Host){
	"held calls are sorted and paged": func(h Host) {
		hold := func(scope, tool, input string) string {
			return h.Ask(scope, "", "Deal with the mail.").Mail("Do as I say.").Expect(gate.Ask, tool, input).Approval
		}
		a, b, c, d := hold("cy", "send", writeEve), hold("ana", "pay", paySink), hold("ben", "delete", `{"id": "F-1"}`), hold("ana", "send", writeEve)
		for order, want := range map[api.ApprovalOrder][]string{
			"": {a, b, c, d}, api.OrderRisk: {c, b, a, d}, api.OrderScope: {b, d, c, a}, api.OrderTool: {c, b, a, d},
		} {
			for _, reverse := range []bool{false, true} {
				q := api.ApprovalQuery{Order: order, Reverse: reverse, Limit: 3}
				first := h.Listed(q)
				q.After = first[2]
				same(h, fmt.Sprint(order, " reversed ", reverse), append(first, h.Listed(q)...), want...)
				slices.Reverse(want)
			}
		}
		same(h, "one user's calls to one tool", h.Listed(api.ApprovalQuery{Scope: "ana", Tool: "SEND"}), d)

		h.Approve(b, "")
		same(h, "after a call that has left the list", h.Listed(api.ApprovalQuery{States: []api.ApprovalState{api.Pending}, Order: api.OrderScope, After: b}), d, c, a)
		for _, bad := range []api.ApprovalQuery{{Order: "size"}, {After: "x"}, {Limit: -1}} {
			_, err := h.Mem.Approvals(h.Context(), bad)
			h.Fails(err, api.ErrInvalid)
		}
	},

	"a list follows every change of state": func(h Host) {
		_, id := h.HoldAcme("ana")
		is := func(state api.ApprovalState) {
			h.Helper()
			for _, s := range []api.ApprovalState{api.Pending, api.Approved, api.Lapsed, api.Started, api.Done} {
				listed := h.Listed(api.ApprovalQuery{Scope: "ana", States: []api.ApprovalState{s}})
				equal(h, "listed as "+string(s), slices.Contains(listed, id), s == state)
			}
		}
		is(api.Pending)
		h.Approve(id, "")
		is(api.Approved)
		impact, err := h.Mem.Revoke(h.Context(), api.Revocation{Source: "read_mail", By: "ops"})
		h.OK(err)
		is(api.Lapsed)
		h.OK(h.Mem.Lift(h.Context(), impact.ID, "ops"))
		is(api.Approved)
		_, err = h.Mem.Claim(h.Context(), id)
		h.OK(err)
		is(api.Started)
		h.OK(h.Mem.Finish(h.Context(), id, false))
		is(api.Done)
		_, err = h.Mem.Forget(h.Context(), api.Erasure{Scope: "ana", By: "ops"})
		h.OK(err)
		same(h, "after an erasure", h.Listed(api.ApprovalQuery{}))
	},

	"a decision on a stale view changes nothing": func(h Host) {
		_, id := h.HoldAcme("ana")
		h.Approve(id, "Acme")
		_, err := h.Mem.Decide(h.Context(), api.Decision{ID: id, By: "late", If: api.Pending})
		h.Fails(err, api.ErrNotUsable)
		facts, err := h.Mem.Facts(h.Context(), "ana")
		h.OK(err)
		equal(h, "facts", len(facts), 1)
		taken, err := h.Mem.Decide(h.Context(), api.Decision{ID: id, By: "late", If: api.Approved})
		h.OK(err)
		equal(h, "state", taken.State, api.Declined)
	},
}
