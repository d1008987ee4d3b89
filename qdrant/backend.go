// Package qdrant keeps memories in a Qdrant collection.
//
// A point has langchaingo's layout: its text under "content", and its metadata
// beside it. Keys that start with "colorfast" are hints, such as the scope that
// narrows a search. They carry no authority, which is the ledger's alone.
package qdrant

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/ledger"
)

// A Backend is an adapter.Backend on one collection.
type Backend struct {
	config      Config
	collections pb.CollectionsClient
	points      pb.PointsClient
	close       func() error

	known      atomic.Pointer[collection] // nil until the collection has been seen
	indexed    atomic.Bool
	maxQueries atomic.Int64 // in one request; 0 until the server has refused a batch
	lostLeader atomic.Pointer[lostLeader]

	surveyed       sync.Once
	soleReadership atomic.Pointer[string] // that may find every point, if there is one
}

var _ adapter.Backend = (*Backend)(nil)

// NewBackend connects, and checks the key and the collection if there is one. It writes nothing.
func NewBackend(ctx context.Context, config Config) (*Backend, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	b := &Backend{config: config}
	conn, err := b.dial()
	if err != nil {
		return nil, invalid("qdrant at %s: %v", config.Addr, err)
	}
	b.collections, b.points, b.close = pb.NewCollectionsClient(conn), pb.NewPointsClient(conn), sync.OnceValue(conn.Close)
	if _, err := b.collection(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close ends calls in progress. They and later ones fail with api.ErrUnavailable.
func (b *Backend) Close() error { return b.close() }

// Open returns a monitor that keeps its memories in Qdrant and its ledger at
// ledgerURL, which is a file's path or a postgres:// URL. The embedder may be nil
// if callers bring their own vectors, or need none.
func Open(ctx context.Context, config Config, ledgerURL string, embedder api.Embedder, policy gate.Policy, options ...adapter.Option) (api.Monitor, error) {
	c := adapter.Config{Ledger: ledger.Config{URL: ledgerURL}, Policy: policy, Embedder: embedder}
	for _, option := range options {
		option(&c)
	}
	if c.Ledger.URL == "" {
		return nil, invalid(`name a place for the ledger, such as "./data/ledger.db" or a postgres:// URL`)
	}
	var err error
	if c.Backend, err = NewBackend(ctx, config); err != nil {
		return nil, err
	}
	m, err := adapter.Open(ctx, c)
	if err != nil {
		return nil, err
	}
	return m, nil
}
