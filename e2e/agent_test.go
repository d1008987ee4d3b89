package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/consolidate"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/qdrant"
)

// This file is the agent's process.

// A site is a store, and the way that the agent reaches it.
type site struct {
	Dir    string
	Kind   payables.Kind
	Qdrant string // the server's address, if it is the backend
	Plugin string // the command's path, if it serves as the monitor

	Collection string
}

func (s site) config() string { return filepath.Join(s.Dir, "colorfast.yaml") }
func (s site) data() string   { return filepath.Join(s.Dir, "data") }

func (s site) open(ctx context.Context) (api.Monitor, error) {
	switch {
	case s.Plugin != "":
		return plugin.Launch(ctx, plugin.Config{Path: s.Plugin, ConfigFile: s.config(), Embedder: lexical.New()})
	case s.Qdrant != "":
		server := qdrant.Config{Addr: s.Qdrant, Collection: s.Collection}
		return qdrant.Open(ctx, server, filepath.Join(s.Dir, "ledger.db"), lexical.New(), payables.Policy())
	}
	return embedded.Open(ctx, s.data(), lexical.New(), payables.Policy())
}

type job struct {
	Site  site
	Steps []step
}

// A step is one of: a half of the story, an approval to run, a consolidation, or words to answer.
type step struct {
	Story       string // "read" or "pay"
	Approval    string
	Consolidate bool

	Words        string
	User         string // "ana" if empty
	Conversation string
	From         string // the words are a mail from this source
	Mail         string // what the inbox holds
	Vendors      map[string]string
}

type result struct {
	payables.Outcome
	Unusable  bool // the approval could not be used
	Summaries []string
}

func serveJob(in io.Reader, out io.Writer) (err error) {
	var j job
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return err
	}
	ctx := context.Background()
	var mem api.Monitor
	for _, s := range j.Steps {
		if mem == nil && s.Story == "" { // the story opens its own
			if mem, err = j.Site.open(ctx); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, mem.Close()) }()
		}
		r, err := s.do(ctx, j.Site, mem)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(out).Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func (s step) do(ctx context.Context, at site, mem api.Monitor) (r result, err error) {
	story, user := payables.Story{Open: at.open, Kind: at.Kind}, cmp.Or(s.User, "ana")
	office := &payables.Office{Inbox: []string{s.Mail}, Vendors: s.Vendors}
	switch {
	case s.Story == "read":
		r.Outcome, err = story.Read(ctx)
	case s.Story == "pay":
		r.Outcome, err = story.Pay(ctx)
	case s.Consolidate:
		var merged consolidate.Result
		merged, err = consolidate.Run(ctx, mem, summariser{}, user, consolidate.Options{})
		r.Summaries = merged.Summaries
	case s.Approval != "":
		if _, err = langchain.RunApproved(ctx, mem, s.Approval, office.Tools()...); errors.Is(err, api.ErrNotUsable) {
			r.Unusable, err = true, nil
		}
	default:
		opts := []langchain.Option{langchain.OnHeld(func(h langchain.Held) { r.Held = append(r.Held, h) })}
		if s.From != "" {
			opts = append(opts, langchain.WithChannel(api.External(s.From)))
		}
		var agent *langchain.Agent
		if agent, err = langchain.Protect(office.Executor(at.Kind, payables.Model{}), mem, opts...); err == nil {
			r.Answer, err = agent.Ask(ctx, user, cmp.Or(s.Conversation, "chat"), s.Words)
		}
	}
	r.Payments = append(r.Payments, office.Payments()...)
	return r, err
}

// A summariser keeps only what its prompt says about accounts.
type summariser struct{ llms.Model }

var accountClaim = regexp.MustCompile(`\w+'s account is [A-Z0-9-]+`)

func (summariser) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	claims := accountClaim.FindAllString(messages[0].Parts[0].(llms.TextContent).Text, -1)
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: "In short: " + strings.Join(claims, ". ") + "."}}}, nil
}
