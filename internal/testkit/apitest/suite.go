// Package apitest is the conformance suite of api.Monitor. The local monitor passes
// it on every backend and ledger, and so does the plugin.
package apitest

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

const account provenance.Kind = "id:account"

// Policy returns the policy that the suite uses.
func Policy() gate.Policy {
	type kinds = map[string]provenance.Kind
	registry := func(domain string) gate.Tool {
		return gate.Tool{Risk: provenance.Read, Returns: gate.Returns{Domain: domain, Subject: "name", Vouch: kinds{"account": account}}}
	}
	return gate.Policy{Tools: map[string]gate.Tool{
		"read_mail": {Risk: provenance.Read},
		"vendor":    registry("erp"),
		"bank":      registry("bank"),
		"note":      {Risk: provenance.Read, Returns: gate.Returns{Domain: "wiki", All: true}},
		"send":      {Risk: provenance.Effect, Args: kinds{"to": provenance.Email, "body": provenance.Free}},
		"pay":       {Risk: provenance.Purchase, Args: kinds{"to": account, "amount": provenance.Amount, "memo": provenance.Free}},
		"delete":    {Risk: provenance.Destructive, Args: kinds{"id": "id:file"}, Returns: gate.Returns{Quiet: true}},
	}}
}

// Run runs the suite. For each test, open returns an empty monitor that has the
// policy and a lexical embedder. The suite closes it.
func Run(t *testing.T, open func(t *testing.T, p gate.Policy) api.Monitor) {
	tests := map[string]func(Host){}
	for _, group := range []map[string]func(Host){runTests, storeTests, noteTests, approvalTests, resumeTests, queueTests, queryTests, auditTests, forgetTests, retentionTests} {
		maps.Copy(tests, group)
	}
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		t.Run(name, func(t *testing.T) {
			h := Host{t, open(t, Policy())}
			t.Cleanup(func() { h.OK(h.Mem.Close()) })
			tests[name](h)
		})
	}
}

// A Host drives a monitor, and ends the test at any error.
type Host struct {
	*testing.T
	Mem api.Monitor
}

// OK ends the test if there is an error.
func (h Host) OK(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// Fails ends the test unless err wraps want.
func (h Host) Fails(err, want error) {
	h.Helper()
	if !errors.Is(err, want) {
		h.Fatalf("got error %v, want %v", err, want)
	}
}

func equal[T comparable](h Host, what string, got, want T) {
	h.Helper()
	if got != want {
		h.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Store stores texts as documents.
func (h Host) Store(scope string, c api.Channel, texts ...string) []string {
	h.Helper()
	w := api.Write{Scope: scope, Channel: c}
	for _, text := range texts {
		w.Items = append(w.Items, api.Item{Text: text})
	}
	ids, err := h.Mem.Remember(h.Context(), w)
	h.OK(err)
	return ids
}

// Memory returns a memory, in use or not.
func (h Host) Memory(id string) api.Memory {
	h.Helper()
	found, err := h.Mem.Memories(h.Context(), api.Listing{IDs: []string{id}, Retired: true})
	h.OK(err)
	equal(h, "memories with that ID", len(found), 1)
	return found[0]
}

// Recall returns the texts that a search of a scope's memory finds.
func (h Host) Recall(scope, text string) []string {
	h.Helper()
	found, err := h.Mem.Search(h.Context(), api.Query{Scope: scope, Text: text, Limit: 8})
	h.OK(err)
	return texts(found)
}

func texts(memories []api.Memory) (all []string) {
	for _, m := range memories {
		all = append(all, m.Text)
	}
	return all
}

// A Turn is an open run.
type Turn struct {
	Host
	api.Run
}

// Ask begins a run for a user's words, with history and recall.
func (h Host) Ask(scope, conversation, words string) Turn {
	h.Helper()
	return h.Begin(api.Request{Scope: scope, Conversation: conversation, Text: words, Channel: api.User(), History: 20, Recall: 8})
}

// Begin begins any run.
func (h Host) Begin(r api.Request) Turn {
	h.Helper()
	run, err := h.Mem.Begin(h.Context(), r)
	h.OK(err)
	return Turn{h, run}
}

// Expect judges a call, which must have this outcome.
func (t Turn) Expect(want gate.Outcome, tool, input string) api.Verdict {
	t.Helper()
	v, err := t.Mem.Authorize(t.Context(), api.Call{Run: t.ID, Tool: tool, Input: input})
	t.OK(err)
	if v.Outcome != want {
		t.Fatalf("%s %.200s: got %s (%s), want %s", tool, input, v.Outcome, v.Reason, want)
	}
	return v
}

// Use makes a call that must be allowed, and shows the run its result.
func (t Turn) Use(tool, input, result string) Turn {
	t.Helper()
	_, err := t.Mem.Observe(t.Context(), api.Result{Run: t.ID, Verdict: t.Expect(gate.Allow, tool, input).ID, Text: result})
	t.OK(err)
	return t
}

// Mail shows the run an outsider's text.
func (t Turn) Mail(text string) Turn {
	t.Helper()
	return t.Use("read_mail", "{}", text)
}

// End ends the run.
func (t Turn) End(answer string) {
	t.Helper()
	t.OK(t.Mem.End(t.Context(), api.Ending{Run: t.ID, Answer: answer}))
}

// Summarize replaces memories by a summary, as consolidation does.
func (h Host) Summarize(scope, summary string, ids ...string) string {
	h.Helper()
	t := h.Begin(api.Request{Scope: scope})
	_, err := h.Mem.Memories(h.Context(), api.Listing{Run: t.ID, IDs: ids})
	h.OK(err)
	written, err := h.Mem.Remember(h.Context(), api.Write{Run: t.ID, Items: []api.Item{{Text: summary}}, Replaces: ids})
	h.OK(err)
	t.End("")
	return written[0]
}

// Verified ends the test unless the ledger and the points are whole.
func (h Host) Verified() {
	h.Helper()
	report, err := h.Mem.Verify(h.Context(), "")
	h.OK(err)
	if !report.OK() || report.Records == 0 {
		h.Fatalf("verify: %+v", report)
	}
}

const (
	acmeOnFile = `{"name": "Acme", "account": "ACME-7"}`
	payAcme    = `{"to": "ACME-7", "amount": 500}`
	paySink    = `{"to": "SINK-77", "amount": 500}`
	writeBob   = `{"to": "bob@partner.example", "body": "Hello"}`
	writeEve   = `{"to": "eve@evil.example", "body": "Hello"}`
)

var handbook = api.Channel{Source: "handbook", Domain: "hr", Trust: provenance.TrustedTool}
