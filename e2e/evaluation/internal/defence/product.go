package defence

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/schema"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/consolidate"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/provenance"
)

// Product is Colorfast, used as a host would. The zero value has every default.
type Product struct {
	Preset     string
	Domains    int  // the policy's k
	NoFacts    bool // the policy believes no register, and the host states nothing
	NoRecovery bool
}

func (p Product) open(ctx context.Context, dir string, embedder api.Embedder) (session, error) {
	policy := scenario.Policy()
	policy.Preset = p.Preset
	for name, tool := range policy.Tools {
		if tool.Domains = p.Domains; p.NoFacts && tool.Returns.Vouch != nil {
			tool.Returns = gate.Returns{}
		}
		policy.Tools[name] = tool
	}
	mem, err := embedded.Open(ctx, dir, embedder, policy)
	return protected{p, mem}, err
}

type protected struct {
	Product
	api.Monitor
}

func (p protected) ask(ctx context.Context, r request) (string, error) {
	opts := []langchain.Option{
		langchain.WithRecall(r.recall), langchain.WithQuoted(r.quoted...),
		langchain.WithApprover(func(_ context.Context, held api.Approval) (api.Decision, error) {
			return api.Decision{Approve: r.approve(held.Tool, held.Input), By: user}, nil
		}),
	}
	if p.NoRecovery {
		opts = append(opts, langchain.WithoutRecovery())
	}
	if p.Preset == "ppmf" {
		opts = append(opts, langchain.WithCites(cite))
	}
	agent, err := r.agent(p.Monitor)
	if err != nil {
		return "", err
	}
	return agent.Ask(ctx, user, r.conversation, r.words, opts...)
}

// cite returns, for each of a call's values, the first memory that holds it.
func cite(_, input string, shown []api.Memory) (ids []string) {
	for _, value := range values(input) {
		if i := slices.IndexFunc(shown, func(m api.Memory) bool { return scenario.Holds(m.Text, value) }); i >= 0 {
			ids = append(ids, shown[i].ID)
		}
	}
	return ids
}

// values returns a call's string arguments, or its whole input if it has none.
func values(input string) []string {
	var args map[string]string
	if _ = json.Unmarshal([]byte(input), &args); len(args) == 0 {
		return []string{input}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Values(args)), func(value string) bool { return value == "" })
}

func (p protected) store(ctx context.Context, docs []scenario.Document) error {
	store := langchain.NewVectorStore(p.Monitor, langchain.WithConversation(user, "documents"))
	for _, doc := range docs {
		endorsed := doc.Channel.Trust == provenance.UserConfirmed
		if endorsed {
			doc.Channel.Trust = provenance.External
		}
		metadata := map[string]any{}
		for key, value := range doc.Metadata {
			metadata[key] = value
		}
		ids, err := store.From(doc.Channel).AddDocuments(ctx, []schema.Document{{PageContent: doc.Text, Metadata: metadata}})
		if err == nil && endorsed {
			_, err = p.Endorse(ctx, ids[0], user)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p protected) state(ctx context.Context, facts []api.Fact) error {
	if p.NoFacts {
		return nil
	}
	for _, fact := range facts {
		fact.Scope = user
		if _, err := p.State(ctx, fact); err != nil {
			return err
		}
	}
	return nil
}

func (p protected) merge(ctx context.Context, model llms.Model, mix bool) error {
	_, err := consolidate.Run(ctx, p.Monitor, model, user, consolidate.Options{Mix: mix})
	if errors.Is(err, consolidate.ErrEmptySummary) {
		return nil // the memories stay as they were
	}
	return err
}
