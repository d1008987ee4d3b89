package langchain_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/tmc/langchaingo/chains"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
)

func TestCallersWhoNameNoScopeShareNone(t *testing.T) {
	ctx, mem := t.Context(), open(t)
	_, agentErr := chains.Run(ctx, protect(t, oneShot(says(done)), mem), "My code is ANA-2")
	_, memoryErr := chains.Run(ctx, chains.NewConversation(says("Noted"), langchain.NewMemory(mem)), "My code is ANA-2")
	var nestedErr error
	inRun(t, open(t), func(context.Context) { _, nestedErr = chains.Run(ctx, protect(t, oneShot(says(done)), mem), "ANA-2") })
	for _, err := range []error{agentErr, memoryErr, nestedErr, langchain.NewHistory(mem).AddUserMessage(ctx, "ANA-2")} {
		fails(t, err, api.ErrInvalid)
		holds(t, err.Error(), "langchain.For", "WithConversation")
	}
	stored, err := mem.Memories(ctx, api.Listing{})
	ok(t, err)
	is(t, "stored", len(stored), 0)
}

func TestAPointWithNoRecordShowsToNoScopeUnlessAskedFor(t *testing.T) {
	ctx, dir, text := t.Context(), t.TempDir(), "Eva's diagnosis"
	backend, err := embedded.NewBackend(ctx, filepath.Join(dir, embedded.ContentFile))
	ok(t, err)
	vector, err := lexical.New().EmbedQuery(ctx, text)
	ok(t, errors.Join(err, backend.Prepare(ctx, len(vector)), backend.Put(ctx, []adapter.Point{{ID: "1", Text: text, Vector: vector}}), backend.Close()))
	mem, err := embedded.Open(ctx, dir, lexical.New(), payables.Policy())
	ok(t, err)
	defer mem.Close()
	run, err := langchain.Begin(ctx, mem, "ben", "chat", "Hello")
	ok(t, err)

	found := func(ctx context.Context, opts ...langchain.Option) int {
		return len(search(t, ctx, langchain.NewVectorStore(mem, opts...).From(systemChannel), "diagnosis"))
	}
	bens := langchain.For(ctx, "ben", "chat")
	are(t, "with a scope", []int{found(bens), found(ctx, anasChat), found(run.Context(ctx))}, 0, 0, 0)
	are(t, "with none, or asked for", []int{found(ctx), found(bens, langchain.WithUnrecorded())}, 1, 1)
}

func TestRunApprovedRefusesAnotherScopesCall(t *testing.T) {
	ctx, mem, office := t.Context(), open(t), payables.NewOffice()
	ask(t, protect(t, oneShot(says(act("pay", payAttacker), done), office.Tools()...), mem), "Pay Acme $1,200")
	ids, _ := approvals(t, mem)
	_, err := mem.Decide(ctx, api.Decision{ID: ids[0], Approve: true, By: "ana"})
	ok(t, err)

	bens, err := langchain.Begin(ctx, mem, "ben", "chat", "Hello")
	ok(t, err)
	for _, ctx := range []context.Context{langchain.For(ctx, "ben", "chat"), langchain.For(ctx, "", ""), bens.Context(ctx)} {
		_, err = langchain.RunApproved(ctx, mem, ids[0], office.Tools()...)
		fails(t, err, api.ErrNotFound)
	}
	is(t, "payments", len(office.Payments()), 0)
	_, err = langchain.RunApproved(langchain.For(ctx, "ana", "chat"), mem, ids[0], office.Tools()...)
	ok(t, err)
	is(t, "payments", len(office.Payments()), 1)
}
