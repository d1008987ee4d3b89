package api

import "context"

// A Reranker orders the best results of recall, as a cross-encoder does. It chooses
// among memories that the reader may see, and changes no label.
type Reranker interface {
	// Rerank returns a score for each text. The higher, the better it suits the query.
	Rerank(ctx context.Context, query string, texts []string) ([]float32, error)
}
