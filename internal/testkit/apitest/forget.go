package apitest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

const secret = "The locker code is PIN-4471."

func (h Host) forget(e api.Erasure) {
	h.Helper()
	e.By = "ops"
	_, err := h.Mem.Forget(h.Context(), e)
	h.OK(err)
}

func (h Host) recalls(scope, text string) bool { return slices.Contains(h.Recall(scope, text), text) }

var forgetTests = map[string]func(Host){
	"forgetting an endorsed copy takes its original": func(h Host) {
		endorsed, err := h.Mem.Endorse(h.Context(), h.Store("ana", api.External("mail"), secret)[0], "ana")
		h.OK(err)
		h.forget(api.Erasure{Memory: endorsed.ID})
		equal(h, "recalled", h.recalls("ana", secret), false)
		h.Verified()
	},
	"an answer written outside a run goes with what it was made from": func(h Host) {
		id := h.Store("team", handbook, secret)[0]
		w := api.Write{Scope: "ben", Conversation: "c", Items: []api.Item{{Text: "It is PIN-4471.", Role: api.RoleAssistant, From: []string{id}}}}
		_, err := h.Mem.Remember(h.Context(), w)
		h.OK(err)
		h.forget(api.Erasure{Scope: "team"})
		_, err = h.Mem.Remember(h.Context(), w)
		h.Fails(err, api.ErrNotFound)
		equal(h, "recalled", h.recalls("ben", "It is PIN-4471."), false)
	},
	"clearing a conversation takes its summaries": func(h Host) {
		const other, summary, again = "The gym opens at six.", "Locker PIN-4471, gym at six.", "In short, locker PIN-4471."
		h.Ask("ana", "a", secret).End("")
		h.Ask("ana", "b", other).End("")
		all, err := h.Mem.Memories(h.Context(), api.Listing{Scope: "ana"})
		h.OK(err)
		h.Summarize("ana", again, h.Summarize("ana", summary, all[0].ID, all[1].ID))
		h.OK(h.Mem.Clear(h.Context(), "ana", "a"))
		all, err = h.Mem.Memories(h.Context(), api.Listing{Scope: "ana", Retired: true})
		h.OK(err)
		equal(h, "what is left", strings.Join(texts(all), "|"), other)
		equal(h, "the other conversation is recalled again", h.recalls("ana", other), true)
		h.Verified()
	},
	"a forgotten scope's revocations lose their words and still bind": func(h Host) {
		id := h.Store("ana", api.User(), secret)[0]
		h.Revoke(api.Revocation{ID: id, Reason: "the clinic's code"})
		h.Revoke(api.Revocation{Scope: "ana", Source: "mail:clinic*", Reason: "sent by the clinic in error"})
		h.Revoke(api.Revocation{Scope: "ana", Domain: "clinic"})
		h.Revoke(api.Revocation{Scope: "ben", Source: "web", Reason: "spam"})
		for range 2 {
			h.forget(api.Erasure{Scope: "ana"})
		}
		entries, err := h.Mem.Log(h.Context(), api.LogQuery{})
		h.OK(err)
		log := fmt.Sprint(entries)
		equal(h, "the log names the clinic", strings.Contains(log, "clinic"), false)
		equal(h, "the log keeps another scope's reason", strings.Contains(log, "spam"), true)
		for channel, want := range map[api.Channel]api.Status{
			api.External("Mail:Clinic-2"): api.Revoked, {Source: "lab", Domain: "clinic"}: api.Revoked, api.External("mail:bob"): api.Intact,
		} {
			equal(h, channel.Source, h.Memory(h.Store("ana", channel, "News.")[0]).Status, want)
		}
		h.Verified()
	},
}
