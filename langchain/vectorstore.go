package langchain

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/vectorstores"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/provenance"
)

// Metadata keys. The first three are added to results, and never stored.
const (
	idKey        = "colorfast_id"
	labelKey     = "colorfast_label"
	statusKey    = "colorfast_status"
	namespaceKey = "langchain_namespace"
)

var lenient = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A VectorStore stores and finds labelled documents. Filters are in Qdrant's REST JSON
// on every backend. A namespace is a part of one scope, and never leads out of it.
type VectorStore struct {
	store   store
	channel api.Channel
	named   bool // an option names its scope
}

var _ vectorstores.VectorStore = (*VectorStore)(nil)

// NewVectorStore returns the documents of the scope that a context, or else [WithConversation], names.
// If neither does, it is "default", and a search also finds the points that have no record.
func NewVectorStore(mem api.Monitor, opts ...Option) *VectorStore {
	c := newConfig([]Option{WithConversation("default", "")}).with(opts)
	return &VectorStore{store: store{mem: mem, config: c}, named: newConfig(opts).scope != ""}
}

// From returns a store that adds documents under a channel. With none, they are unknown.
func (s *VectorStore) From(channel api.Channel) *VectorStore {
	return &VectorStore{store: s.store, channel: channel, named: s.named}
}

// An Origin is what the ledger says about a document that was found.
type Origin struct {
	ID     string
	Label  provenance.Label
	Status api.Status
}

// OriginOf returns the origin of a result of SimilaritySearch, and false for any other document.
func OriginOf(doc schema.Document) (Origin, bool) {
	label, ok := doc.Metadata[labelKey].(provenance.Label)
	if !ok {
		return Origin{}, false
	}
	id, _ := doc.Metadata[idKey].(string)
	status, _ := doc.Metadata[statusKey].(api.Status)
	return Origin{ID: id, Label: label, Status: status}, true
}

// AddDocuments stores documents and returns their IDs. One that a search returned gets no
// more trust than it had. With an error, the IDs are those of the documents that were stored.
func (s *VectorStore) AddDocuments(ctx context.Context, docs []schema.Document, options ...vectorstores.Option) ([]string, error) {
	a, err := s.store.open(ctx)
	if err != nil {
		return nil, err
	}
	opts := storeOptions(options)
	items := make([]api.Item, 0, len(docs))
	for i, doc := range docs {
		if opts.Deduplicater != nil && opts.Deduplicater(ctx, doc) {
			continue
		}
		item, err := documentItem(doc, opts.NameSpace)
		if err != nil {
			return nil, fmt.Errorf("%w: the metadata of document %d: %w", api.ErrInvalid, i, err)
		}
		items = append(items, item)
	}
	ids := make([]string, 0, len(items))
	for batch := range slices.Chunk(items, api.MaxBatch) {
		if opts.Embedder != nil {
			if batch, err = api.EmbedItems(ctx, embedding.Reliable(opts.Embedder), batch); err != nil {
				return ids, err
			}
		}
		added, err := a.write(ctx, "", s.channel, batch)
		if err != nil {
			return ids, err
		}
		ids = append(ids, added...)
	}
	return ids, nil
}

func documentItem(doc schema.Document, namespace string) (item api.Item, err error) {
	item.Text = doc.PageContent
	if _, ok := doc.Metadata[namespaceKey]; ok {
		return item, fmt.Errorf("the key %q is reserved; use vectorstores.WithNameSpace", namespaceKey)
	}
	if id, _ := doc.Metadata[idKey].(string); id != "" {
		item.From = []string{id}
	}
	metadata := make(map[string]any, len(doc.Metadata)+1)
	maps.Copy(metadata, doc.Metadata)
	maps.DeleteFunc(metadata, reserved)
	if namespace != "" {
		metadata[namespaceKey] = namespace
	}
	if len(metadata) > 0 {
		item.Metadata, err = json.Marshal(metadata)
	}
	return item, err
}

func reserved(key string, _ any) bool {
	return strings.HasPrefix(key, "colorfast") || key == namespaceKey
}

// SimilaritySearch returns the n nearest documents. With no namespace it searches all of the scope's.
func (s *VectorStore) SimilaritySearch(ctx context.Context, query string, n int, options ...vectorstores.Option) ([]schema.Document, error) {
	a, err := s.store.open(ctx)
	if err != nil {
		return nil, err
	}
	opts := storeOptions(options)
	if t := opts.ScoreThreshold; !(t >= 0 && t <= 1) {
		return nil, fmt.Errorf("%w: score threshold must be between 0 and 1", api.ErrInvalid)
	}
	if n < 1 {
		return nil, fmt.Errorf("%w: ask for at least one document, not %d", api.ErrInvalid, n)
	}
	q := api.Query{Text: query, Limit: n, Documents: true, Threshold: opts.ScoreThreshold}
	_, named := a.whose()
	q.Unrecorded = a.unrecorded || !named && !s.named
	if q.Filter, err = filterOf(opts); err != nil {
		return nil, fmt.Errorf("%w: the filter is not JSON: %w", api.ErrInvalid, err)
	}
	if opts.Embedder != nil {
		if q.Vector, err = api.EmbedText(ctx, embedding.Reliable(opts.Embedder), query, nil); err != nil {
			return nil, err
		}
	}
	found, err := a.search(ctx, q)
	if err != nil {
		return nil, err
	}
	docs := make([]schema.Document, len(found))
	for i, m := range found {
		var metadata map[string]any
		if len(m.Metadata) > 0 {
			if err := jsonv2.Unmarshal(m.Metadata, &metadata, lenient); err != nil {
				return nil, fmt.Errorf("%w: the metadata of %s: %w", api.ErrFormat, m.ID, err)
			}
			maps.DeleteFunc(metadata, reserved)
		}
		if metadata == nil {
			metadata = make(map[string]any, 3)
		}
		metadata[idKey], metadata[labelKey], metadata[statusKey] = m.ID, m.Label, m.Status
		docs[i] = schema.Document{PageContent: m.Text, Metadata: metadata, Score: m.Score}
	}
	return docs, nil
}

func filterOf(opts vectorstores.Options) (filter json.RawMessage, err error) {
	if opts.Filters != nil {
		if filter, err = json.Marshal(opts.Filters); err != nil {
			return nil, err
		}
		if string(filter) == "null" {
			filter = nil
		}
	}
	if opts.NameSpace == "" {
		return filter, nil
	}
	must := []any{map[string]any{"key": namespaceKey, "match": map[string]string{"value": opts.NameSpace}}}
	if filter != nil {
		must = append(must, filter)
	}
	return json.Marshal(map[string]any{"must": must})
}

func storeOptions(options []vectorstores.Option) (opts vectorstores.Options) {
	for _, option := range options {
		option(&opts)
	}
	return opts
}
