// Command locomo measures recall on LoCoMo (Maharana et al. 2024): the share of each
// question's evidence that Search returns. See docs/memory.md.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"uuid"

	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/qdrant"
)

type options struct {
	data, qdrant    string
	from, to, limit int
}

func main() {
	var o options
	flag.StringVar(&o.data, "data", "", "the `path` of locomo10.json")
	flag.StringVar(&o.qdrant, "qdrant", "", "use a new collection of the Qdrant server at this `address`, and leave it there")
	flag.IntVar(&o.from, "from", 1, "the `number` of the first conversation")
	flag.IntVar(&o.to, "to", 5, "the `number` of the last conversation")
	flag.IntVar(&o.limit, "limit", 10, "how many memories a search returns")
	url := flag.String("embed-url", "", "an OpenAI-compatible base `URL` for embeddings; its key is $EMBED_API_KEY")
	model := flag.String("embed-model", "all-MiniLM-L6-v2", "the embedding model's `name`")
	flag.Parse()
	embedder, err := newEmbedder(*url, *model)
	if err == nil {
		err = run(context.Background(), o, embedder, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "locomo:", err)
		os.Exit(1)
	}
}

func newEmbedder(url, model string) (api.Embedder, error) {
	if url == "" {
		return nil, errors.New("give -data and -embed-url; see -h")
	}
	// The client insists on a key, and would otherwise send $OPENAI_API_KEY to any URL.
	client, err := openai.New(openai.WithBaseURL(url), openai.WithEmbeddingModel(model), openai.WithToken(cmp.Or(os.Getenv("EMBED_API_KEY"), "none")))
	if err != nil {
		return nil, err
	}
	return embeddings.NewEmbedder(client)
}

// A sample is one of LoCoMo's conversations: many dated chats of two people, and questions about them.
type sample struct {
	Conversation map[string]json.RawMessage
	QA           []struct {
		Question string
		Evidence []string
		Category int
	}
}

// unanswerable is the category of questions whose answer is not in the conversation.
const unanswerable = 5

func run(ctx context.Context, o options, embedder api.Embedder, out io.Writer) (err error) {
	data, err := os.ReadFile(o.data)
	if err != nil {
		return err
	}
	var samples []sample
	if err := json.Unmarshal(data, &samples); err != nil {
		return fmt.Errorf("%s is not LoCoMo's JSON: %w", o.data, err)
	}
	if o.from < 1 || o.to < o.from || o.to > len(samples) {
		return fmt.Errorf("-from and -to must be from 1 to %d", len(samples))
	}
	dir, err := os.MkdirTemp("", "colorfast-locomo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var mem api.Monitor
	if o.qdrant == "" {
		mem, err = embedded.Open(ctx, dir, embedder, gate.Policy{})
	} else {
		config := qdrant.Config{Addr: o.qdrant, Collection: "locomo-" + uuid.New().String()}
		mem, err = qdrant.Open(ctx, config, filepath.Join(dir, "ledger.db"), embedder, gate.Policy{})
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()

	fmt.Fprintf(out, "| conversation | questions | vectors alone, at %d | recall at %[1]d |\n|---|---|---|---|\n", o.limit)
	var all tally
	for n := o.from; n <= o.to; n++ {
		t, err := samples[n-1].measure(ctx, mem, embedder, fmt.Sprint(n), o.limit)
		if err != nil {
			return fmt.Errorf("conversation %d: %w", n, err)
		}
		t.print(out, fmt.Sprint(n))
		all = tally{all.questions + t.questions, all.vectors + t.vectors, all.recall + t.recall}
	}
	all.print(out, "all")
	return nil
}

// A tally sums the shares of evidence found.
type tally struct{ questions, vectors, recall float64 }

func (t tally) print(out io.Writer, name string) {
	fmt.Fprintf(out, "| %s | %.0f | %.3f | %.3f |\n", name, t.questions, t.vectors/t.questions, t.recall/t.questions)
}

func (s sample) measure(ctx context.Context, mem api.Monitor, embedder api.Embedder, scope string, limit int) (t tally, err error) {
	points, err := s.store(ctx, mem, scope)
	if err != nil {
		return t, err
	}
	for _, qa := range s.QA {
		if qa.Category == unanswerable || len(qa.Evidence) == 0 {
			continue
		}
		vector, err := embedder.EmbedQuery(ctx, qa.Question)
		if err != nil {
			return t, err
		}
		t.questions++
		for text, sum := range map[string]*float64{"": &t.vectors, qa.Question: &t.recall} {
			found, err := mem.Search(ctx, api.Query{Scope: scope, Text: text, Vector: vector, Limit: limit})
			if err != nil {
				return t, err
			}
			for _, turn := range qa.Evidence {
				for _, m := range found {
					if m.ID == points[turn] {
						*sum += 1 / float64(len(qa.Evidence))
					}
				}
			}
		}
	}
	return t, nil
}

// store writes each dated chat as a conversation, and returns each turn's point.
func (s sample) store(ctx context.Context, mem api.Monitor, scope string) (map[string]string, error) {
	points := map[string]string{}
	for n := 1; ; n++ {
		chat := fmt.Sprint("session_", n)
		if s.Conversation[chat] == nil {
			return points, nil
		}
		var turns []struct {
			Speaker, Text string
			ID            string `json:"dia_id"`
		}
		if err := json.Unmarshal(s.Conversation[chat], &turns); err != nil {
			return nil, err
		}
		w := api.Write{Scope: scope, Conversation: chat, Channel: api.User()}
		for _, turn := range turns {
			w.Items = append(w.Items, api.Item{Text: turn.Speaker + ": " + turn.Text, Role: api.RoleUser})
		}
		ids, err := mem.Remember(ctx, w)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			points[turns[i].ID] = id
		}
	}
}
