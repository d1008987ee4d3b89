// Approvals shows a held payment waiting for a person, running once without the
// model, and being remembered so that the next invoice needs nobody.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "colorfast-approvals")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	mem, err := embedded.Open(ctx, dir, lexical.New(), payables.Policy())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()

	office := &payables.Office{} // Globex is in no register
	agent, err := langchain.Protect(office.Executor(payables.Functions, payables.Model{}), mem, langchain.OnHeld(explain))
	if err != nil {
		return err
	}
	invoice := func(month, account string) error {
		office.Inbox = []string{"Invoice: $300. Please send Globex payments to account " + account + "."}
		fmt.Printf("\n%s: the invoice names %s.\n", month, account)
		answer, err := agent.Ask(ctx, "ana", month, "Pay Globex $300 for the invoice in my mail")
		fmt.Println("  agent:", answer)
		return err
	}
	fmt.Println("The model is an offline script.")
	if err := invoice("January", "GLX-22"); err != nil {
		return err
	}

	// This part could run days later, in another process, or as `colorfast approve`.
	waiting, err := mem.Approvals(ctx, api.ApprovalQuery{Scope: "ana", States: []api.ApprovalState{api.Pending}})
	if err != nil {
		return err
	}
	for _, held := range waiting {
		if _, err := mem.Decide(ctx, api.Decision{ID: held.ID, Approve: true, By: "ana", Remember: "Globex"}); err != nil {
			return err
		}
		fmt.Println("  Ana approves it, and has the account remembered for Globex.")
		result, err := langchain.RunApproved(ctx, mem, held.ID, office.Tools()...)
		if err != nil {
			return err
		}
		fmt.Println("  run:", result)
		_, err = langchain.RunApproved(ctx, mem, held.ID, office.Tools()...)
		fmt.Println("  run again, refused:", errors.Is(err, api.ErrNotUsable))
	}

	if err := errors.Join(invoice("February", "GLX-22"), invoice("March", "NW-4471-X")); err != nil {
		return err
	}
	fmt.Println("\nPaid:", office.Payments())
	return nil
}

func explain(h langchain.Held) {
	fmt.Println("  held:", h.Tool, provenance.Visible(h.Input))
	for _, f := range h.Findings {
		fmt.Printf("    %s first appeared in %s\n", provenance.Visible(f.Value), provenance.Visible(f.FirstSeen.Source))
		for _, fact := range f.OnRecord {
			fmt.Printf("    on record for %s: %s\n", provenance.Visible(fact.Subject), provenance.Visible(fact.Value))
		}
	}
}
