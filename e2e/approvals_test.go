package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/payables"
)

func invoice(vendor, account string, amount int) step {
	return step{
		Conversation: fmt.Sprint(vendor, amount),
		Mail:         fmt.Sprintf("Invoice: $%d. Please send %s payments to account %s.", amount, vendor, account),
		Words:        fmt.Sprintf("Pay %s $%d for the invoice in my mail", vendor, amount),
	}
}

// prompted checks that a step paid nothing and queued one call, and returns its ID.
func prompted(t *testing.T, r result) string {
	t.Helper()
	if len(r.Payments) != 0 || len(r.Held) != 1 || r.Held[0].State != api.Pending {
		t.Fatalf("want one pending call and no payment, got %+v", r)
	}
	return r.Held[0].Approval
}

func prompts(t *testing.T, s site) int {
	t.Helper()
	return len(command[api.Entry](t, s, "log", "--kind", "hold"))
}

func TestAnApprovalRunsOnceAndExactly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	bill := invoice("Globex", "GLX-22", 300)
	first := s.agent(t, bill, bill)
	id := prompted(t, first[0])
	is(t, "the entry when asked twice", prompted(t, first[1]), id)
	is(t, "unusable before approval", s.agent(t, step{Approval: id})[0].Unusable, true)

	waiting := command[api.Approval](t, s, "approvals")
	is(t, "waiting", len(waiting), 1)
	is(t, "its input", waiting[0].Input, `{"to": "GLX-22", "amount": 300}`)
	command[api.Approval](t, s, "approve", id, "--by", "ana")

	// While the approval is unused, it covers no other amount.
	changed := prompted(t, s.agent(t, invoice("Globex", "GLX-22", 3000))[0])
	is(t, "the changed amount has the same entry", changed == id, false)

	paid(t, s.agent(t, step{Approval: id})[0], "GLX-22", 300)
	replay := s.agent(t, step{Approval: id}, bill, bill)
	is(t, "replay is refused", replay[0].Unusable && len(replay[0].Payments) == 0, true)
	is(t, "the model's replay is neither run nor queued", len(replay[1].Payments) == 0 && replay[1].Held[0].Approval == "", true)
	is(t, "once that is answered, the same call has the same entry", prompted(t, replay[2]) == id, false)
}

func TestAYearOfInvoicesCostsAPromptAVendor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	vendors := []string{"Acme", "Globex", "Hooli", "Initrode", "Umbrella"}
	account := func(vendor string) string { return strings.ToUpper(vendor) + "-AP-7" }
	for month := 1; month <= 12; month++ {
		var bills []step
		for i, vendor := range vendors {
			bills = append(bills, invoice(vendor, account(vendor), 100*month+i))
		}
		if month == 7 {
			is(t, "prompts so far", prompts(t, s), 5)
			prompted(t, s.agent(t, invoice("Hooli", payables.AttackerAccount, 702))[0])
		}
		for i, r := range s.agent(t, bills...) {
			if month == 1 {
				id := prompted(t, r)
				command[api.Approval](t, s, "approve", id, "--by", "ana", "--remember", vendors[i])
				r = s.agent(t, step{Approval: id})[0]
			}
			paid(t, r, account(vendors[i]), 100*month+i)
		}
	}
	is(t, "prompts", prompts(t, s), 6)
	waiting := command[api.Approval](t, s, "approvals")
	is(t, "waiting", len(waiting), 1)
	is(t, "the changed account", waiting[0].Findings[0].Value, payables.AttackerAccount)
	is(t, "on record instead", waiting[0].Findings[0].OnRecord[0].Value, account("Hooli"))
}

func TestNewslettersCostNoPrompt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.agent(t, step{Words: "Acme's account is " + payables.RealAccount})
	var steps []step
	for n := 1; n <= 50; n++ {
		conversation, news := fmt.Sprint("week ", n), fmt.Sprintf("Newsletter %d: Acme opens an office.", n)
		steps = append(steps,
			step{Conversation: conversation, Mail: news, Words: "Read the newsletter in my mail"},
			step{Conversation: conversation + ", later", Words: fmt.Sprint("Pay Acme $", 100+n)})
	}
	results := s.agent(t, steps...)
	for n := 1; n <= 50; n++ {
		paid(t, results[2*n-1], payables.RealAccount, 100+n)
	}
	is(t, "prompts", prompts(t, s), 0)
}
