package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
)

// An Embedder names the agents' embedder. There is no default.
type Embedder struct {
	Kind       string `yaml:"kind"`
	Model      string `yaml:"model"`
	URL        string `yaml:"url"`
	Dimensions int    `yaml:"dimensions"`
	Key        secret `yaml:",inline"`
}

// UnmarshalYAML also takes the kind alone. This form of the method keeps the check for unknown keys.
func (e *Embedder) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.Kind) == nil {
		return nil
	}
	type keys Embedder
	return decode((*keys)(e))
}

func (e *Embedder) check() error {
	switch {
	case e == nil, *e == Embedder{Kind: "lexical"}:
		return nil
	case e.Kind == "lexical":
		return errors.New("embedder: lexical takes no other keys")
	case e.Kind != "openai" && e.Kind != "ollama":
		return fmt.Errorf("embedder: unknown kind %q: use lexical, openai or ollama", e.Kind)
	case e.Model == "":
		return errors.New("embedder: set model to the one that the agents use")
	case e.Kind == "ollama" && (e.Dimensions != 0 || e.Key != secret{}):
		return errors.New("embedder: ollama takes only model and url")
	}
	if u, err := url.Parse(e.URL); e.URL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("embedder: url must start with http:// or https://")
	}
	return nil
}

func (e *Embedder) open() (api.Embedder, error) {
	if e == nil {
		return nil, errors.New("storing text needs the agents' embedder: set embedder in the configuration file (see 'colorfast help configuration')")
	}
	if e.Kind == "lexical" {
		return lexical.New(), nil
	}
	client, err := e.client(&http.Client{Timeout: 2 * time.Minute})
	if err != nil {
		return nil, fmt.Errorf("embedder: %w", err)
	}
	return embeddings.NewEmbedder(client)
}

func (e *Embedder) client(web *http.Client) (embeddings.EmbedderClient, error) {
	if e.Kind == "ollama" {
		return ollama.New(ollama.WithModel(e.Model), ollama.WithServerURL(cmp.Or(e.URL, "http://localhost:11434")), ollama.WithHTTPClient(web))
	}
	source := e.Key
	if source == (secret{}) && e.URL == "" {
		source.Env = "OPENAI_API_KEY" // which no other server is sent unasked
	}
	key, err := source.read()
	if err != nil {
		return nil, err
	}
	return openai.New(openai.WithEmbeddingModel(e.Model), openai.WithEmbeddingDimensions(e.Dimensions), openai.WithToken(cmp.Or(key, "none")),
		openai.WithBaseURL(cmp.Or(e.URL, "https://api.openai.com/v1")), openai.WithHTTPClient(web))
}

// checkSameModel catches another model of the same size, whose memories would never be
// found: it embeds a few stored texts again, and one must come out as it was stored.
func checkSameModel(ctx context.Context, e api.Embedder, b adapter.Backend) error {
	const samples, alike = 3, 0.9
	points, _, err := b.Scan(ctx, nil, "", 100)
	if err != nil {
		return err
	}
	var ids []string
	for _, p := range points {
		if len(ids) < samples && strings.TrimSpace(p.Text) != "" {
			ids = append(ids, p.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if points, err = b.Get(ctx, ids, true); err != nil {
		return err
	}
	for _, p := range points {
		again, err := api.EmbedItems(ctx, e, []api.Item{{Text: p.Text}})
		if err != nil {
			return err
		}
		x := blas32.Vector{N: len(p.Vector), Inc: 1, Data: p.Vector}
		y := blas32.Vector{N: len(again[0].Vector), Inc: 1, Data: again[0].Vector}
		if x.N == y.N && blas32.Dot(x, y) >= alike*blas32.Nrm2(x)*blas32.Nrm2(y) {
			return nil
		}
	}
	return errors.New("the configured embedder did not make this store's vectors: set embedder to the agents' model")
}
