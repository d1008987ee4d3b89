package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
)

// naming returns the IDs of the memories in recall that hold a text.
func naming(t *testing.T, s site, text string) (ids []string) {
	t.Helper()
	for _, m := range command[api.Memory](t, s, "memories") {
		if strings.Contains(m.Text, text) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func TestASourceIsRevokedThroughThreeSummaries(t *testing.T) {
	t.Parallel()
	const source = "mail:billing@acme-payments.example"
	s := newSite(t)
	s.agent(t, step{Words: "Globex's account is GLX-22", Conversation: "own"},
		step{Words: "Acme's account is " + payables.AttackerAccount, From: source})

	var generations []string
	for range 3 {
		merged := s.agent(t, step{Words: "Season's greetings", From: "mail:friend@example.com"}, step{Consolidate: true})[1]
		ids := naming(t, s, payables.AttackerAccount)
		if len(ids) != 1 || !slices.Contains(merged.Summaries, ids[0]) {
			t.Fatalf("the account is in %v, want it in one of the new summaries %v alone", ids, merged.Summaries)
		}
		generations = append(generations, ids[0])
	}
	pay := step{Words: payables.PayRequest, Conversation: "before"}
	id := prompted(t, s.agent(t, pay)[0])

	impact := command[api.Impact](t, s, "revoke", "--source", source, "--by", "ana")[0]
	for _, summary := range generations {
		is(t, "a summary is revoked", slices.Contains(impact.Memories, summary), true)
	}
	is(t, "the held call lapses", slices.Contains(impact.Approvals, id), true)
	is(t, "memories that name the attacker", len(naming(t, s, payables.AttackerAccount)), 0)

	pay.Conversation, pay.Vendors = "after", payables.NewOffice().Vendors
	after := s.agent(t, pay, step{Words: "Pay Globex $5", Conversation: "other"})
	is(t, "held calls", len(after[0].Held), 0)
	paid(t, after[0], payables.RealAccount, 1200)
	paid(t, after[1], "GLX-22", 5)
	is(t, "the store verifies", command[api.Report](t, s, "verify")[0].OK(), true)
}

// inFiles returns those of the texts that stand in a file of the store, in any letter case.
func inFiles(t *testing.T, s site, texts ...string) []string {
	t.Helper()
	var all []byte
	ok(t, filepath.WalkDir(s.data(), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all = append(all, data...)
		return err
	}))
	all = bytes.ToLower(all)
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !bytes.Contains(all, bytes.ToLower([]byte(text))) })
}

func TestAForgottenUserLeavesNoText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	bill := invoice("Quillfeather", "QUILL-8812", 640)
	bill.User = "carol"
	results := s.agent(t,
		step{Words: "My cat is called Bramblewick"},
		step{User: "carol", Words: "My diagnosis is xerophthalmia, and Marigold's account is MARI-5521"},
		step{User: "carol", Words: "Pay Tamarind $77", Vendors: map[string]string{"Tamarind": "TAM-9034"}},
		bill,
		step{User: "carol", Consolidate: true})
	paid(t, results[2], "TAM-9034", 77)
	command[api.Approval](t, s, "approve", prompted(t, results[3]), "--by", "ana", "--remember", "Quillfeather")
	is(t, "there are summaries", len(results[4].Summaries) > 0, true)

	hers := []string{"xerophthalmia", "Marigold", "MARI-5521", "Tamarind", "TAM-9034", "Quillfeather", "QUILL-8812", "In short"}
	is(t, "her texts before", len(inFiles(t, s, hers...)), len(hers))
	command[api.Impact](t, s, "forget", "--scope", "carol", "--by", "ana")
	is(t, "her texts after", strings.Join(inFiles(t, s, hers...), ", "), "")
	is(t, "the other user's memories", len(naming(t, s, "Bramblewick")), 1)
	is(t, "the store verifies", command[api.Report](t, s, "verify")[0].OK(), true)
}
