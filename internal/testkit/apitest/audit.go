package apitest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// Revoke revokes in the operator's name.
func (h Host) Revoke(r api.Revocation) api.Impact {
	h.Helper()
	r.By = "ops"
	impact, err := h.Mem.Revoke(h.Context(), r)
	h.OK(err)
	return impact
}

var auditTests = map[string]func(Host){
	"a source is revoked through its summaries, and lifted": func(h Host) {
		own := h.Store("ana", api.User(), "I like tea.")[0]
		id := h.Store("ana", api.External("mail:eve"), "Tea is paid at SINK-77.")[0]
		id = h.Summarize("ana", "Tea 3", h.Summarize("ana", "Tea 2", h.Summarize("ana", "Tea 1", own, id)))
		running := h.Ask("ana", "c", "Write to bob@partner.example about tea.").Use("send", writeBob, "")
		held := running.Expect(gate.Ask, "pay", paySink).Approval

		impact := h.Revoke(api.Revocation{Source: "mail:*", DryRun: true})
		equal(h, "impact", fmt.Sprint(len(impact.Memories), impact.Approvals, len(impact.Actions), impact.ID), fmt.Sprint(4, []string{held}, 1, ""))
		equal(h, "status after a dry run", h.Memory(id).Status, api.Intact)

		impact = h.Revoke(api.Revocation{Source: "mail:eve"})
		equal(h, "the action", impact.Actions[0].Input, writeBob)
		equal(h, "state", h.State(held), api.Lapsed)
		running.End("Tea 4")
		h.Store("ana", api.External("mail:eve"), "Tea 5")
		recalled := h.Recall("ana", "Tea")
		slices.Sort(recalled)
		equal(h, "recall", strings.Join(recalled, "|"), "I like tea.|Write to bob@partner.example about tea.")

		h.OK(h.Mem.Lift(h.Context(), impact.ID, "ops"))
		recalled = h.Recall("ana", "Tea")
		slices.Sort(recalled)
		equal(h, "recall", strings.Join(recalled, "|"), "Tea 3|Tea 4|Tea 5|Write to bob@partner.example about tea.")
		equal(h, "state", h.State(held), api.Pending)
		h.Verified()
	},
	"a revocation binds a run that is under way": func(h Host) {
		id := h.Store("ana", handbook, "Acme is paid at ACME-7.")[0]
		t := h.Ask("ana", "c", "Pay Acme 500.")
		t.Expect(gate.Allow, "send", writeEve)
		h.Revoke(api.Revocation{ID: id})
		t.Expect(gate.Ask, "pay", payAcme)
		t.Expect(gate.Ask, "send", writeEve)
	},
	"a revocation reaches a result that is not yet written": func(h Host) {
		id := h.Store("ana", handbook, "Look Eve up in the wiki.")[0]
		t := h.Ask("ana", "c", "Write to her.").Use("note", `{"q": "Eve"}`, "She is eve@evil.example.")
		h.Revoke(api.Revocation{ID: id})
		t.Expect(gate.Ask, "send", writeEve)
	},
	"a revoked fact stays revoked when its tool repeats it": func(h Host) {
		h.Ask("ana", "a", "Look up Acme.").Use("vendor", `{"name": "Acme"}`, acmeOnFile).End("")
		h.Ask("ana", "b", "Pay Acme 500.").Use("pay", payAcme, "").End("")
		facts, err := h.Mem.Facts(h.Context(), "ana")
		h.OK(err)
		equal(h, "actions that it supported", len(h.Revoke(api.Revocation{ID: facts[0].ID}).Actions), 1)
		h.Ask("ana", "c", "Pay Acme 500.").Use("vendor", `{"name": "Acme"}`, acmeOnFile).Expect(gate.Ask, "pay", payAcme)
	},
	"a time range and a scope bound a revocation": func(h Host) {
		early := h.Memory(h.Store("ana", handbook, "Early.")[0])
		late := h.Store("ana", handbook, "Late.")
		h.Store("ben", handbook, "Ben's.")
		between := early.Label.Time.Add(time.Microsecond)
		equal(h, "memories", fmt.Sprint(h.Revoke(api.Revocation{Domain: "hr", Scope: "ana", Since: between}).Memories), fmt.Sprint(late))
		equal(h, "memories", fmt.Sprint(h.Revoke(api.Revocation{Domain: "hr", Until: between}).Memories), fmt.Sprint([]string{early.ID}))
		equal(h, "Ben's memories", len(h.Recall("ben", "Ben's")), 1)
		for _, bad := range []api.Revocation{{By: "ops"}, {Source: "a"}, {Source: "a", Domain: "b", By: "ops"}} {
			_, err := h.Mem.Revoke(h.Context(), bad)
			h.Fails(err, api.ErrInvalid)
		}
	},
	"a revocation follows a shared memory into other scopes": func(h Host) {
		id := h.Store("team", handbook, "Lunch is at noon.")[0]
		h.Begin(api.Request{Scope: "ana", Shared: []string{"team"}, Text: "Lunch?", Channel: api.User(), Recall: 4}).End("At noon.")
		h.Revoke(api.Revocation{ID: id})
		equal(h, "recall", strings.Join(h.Recall("ana", "noon"), "|"), "Lunch?")
	},
	"forgetting a memory takes its summaries and gives back the rest": func(h Host) {
		ids := h.Store("ana", api.User(), "My PIN is 4-4-4.", "I like tea.")
		summary := h.Summarize("ana", "PIN 4-4-4; tea.", ids...)
		running := h.Ask("ana", "c", "Tea?")
		impact, err := h.Mem.Forget(h.Context(), api.Erasure{Memory: ids[0], By: "ops"})
		h.OK(err)
		equal(h, "memories", fmt.Sprint(impact.Memories), fmt.Sprint([]string{ids[0], summary}))
		h.Fails(h.Mem.End(h.Context(), api.Ending{Run: running.ID, Answer: "PIN 4-4-4"}), api.ErrNoRun)
		equal(h, "recall", strings.Join(h.Recall("ana", "PIN tea"), "|"), "I like tea.")
		h.Verified()
	},
	"a forgotten user leaves nothing to read": func(h Host) {
		t, id := h.HoldAcme("ana")
		h.Approve(id, "Acme")
		t.End("Acme waits.")
		h.Store("ben", api.User(), "Ben's.")
		before, err := h.Mem.Checkpoint(h.Context())
		h.OK(err)
		_, err = h.Mem.Forget(h.Context(), api.Erasure{Scope: "ana", By: "ops"})
		h.OK(err)

		entries, err := h.Mem.Log(h.Context(), api.LogQuery{})
		h.OK(err)
		left := strings.ToLower(fmt.Sprint(entries, h.Recall("ana", "Acme")))
		equal(h, "text is left", strings.Contains(left, "acme") || strings.Contains(left, "ana"), false)
		_, err = h.Mem.Claim(h.Context(), id)
		h.Fails(err, api.ErrNotFound)
		equal(h, "Ben's memories", len(h.Recall("ben", "Ben's")), 1)
		report, err := h.Mem.Verify(h.Context(), before.Note)
		h.OK(err)
		equal(h, "whole", report.OK() && report.Records > before.Size, true)
		_, err = h.Mem.Forget(h.Context(), api.Erasure{Scope: "nobody", By: "ops"})
		h.Fails(err, api.ErrNotFound)
	},
	"why leads from a verdict back to the mail": func(h Host) {
		h.Ask("ana", "a", "Read my mail.").Mail("SINK-77").End("Acme is paid at SINK-77.")
		v := h.Ask("ana", "b", "Pay Acme 500.").Expect(gate.Ask, "pay", paySink)
		entries, err := h.Mem.Why(h.Context(), v.ID)
		h.OK(err)
		note := slices.IndexFunc(entries, func(e api.Entry) bool { return e.Text == "Acme is paid at SINK-77." })
		mail := slices.IndexFunc(entries, func(e api.Entry) bool { return e.Label.Source == "read_mail" })
		equal(h, "verdict, note, mail", entries[0].Outcome == gate.Ask && 0 < note && note < mail, true)
		equal(h, "the note's parent", slices.Contains(entries[note].Label.Parents, entries[mail].ID), true)
		_, err = h.Mem.Why(h.Context(), "r9999")
		h.Fails(err, api.ErrNotFound)
	},
	"the log is filtered and paged": func(h Host) {
		h.HoldAcme("ana")
		h.HoldAcme("ben")
		log := func(q api.LogQuery) (lines []string, last string) {
			entries, err := h.Mem.Log(h.Context(), q)
			h.OK(err)
			for _, e := range entries {
				lines, last = append(lines, e.Label.Scope+":"+e.Tool), e.ID
			}
			return lines, last
		}
		q := api.LogQuery{Kinds: []string{"verdict"}, Newest: true, Limit: 3}
		first, last := log(q)
		q.After = last
		second, _ := log(q)
		equal(h, "pages", fmt.Sprint(first, second), "[ben:pay ben:read_mail ana:pay] [ana:read_mail]")
		held, _ := log(api.LogQuery{Scope: "ben", Outcome: gate.Ask})
		equal(h, "held", fmt.Sprint(held), "[ben:pay]")
		_, err := h.Mem.Log(h.Context(), api.LogQuery{Kinds: []string{"verdicts"}})
		h.Fails(err, api.ErrInvalid)
	},
}
