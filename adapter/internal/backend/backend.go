// Package backend defines the store of content and vectors. Package adapter exports it under the same names.
// A Backend stores content and vectors. The monitor believes nothing that it
// returns: scope and shelf only narrow a search, and the ledger has the last word.
//
// A Backend is safe for concurrent use, also by several processes. A write is
// durable and visible to all of them when it returns nil. After an error it may or
// may not have happened. Every write can be repeated, and the Backend does any
// retrying. Errors wrap those of package api.
package backend

import (
	"context"
	"encoding/json"
)

type Backend interface {
	// Prepare creates the store for vectors of this size if it is absent, and
	// otherwise checks the size. Until then, an absent store reads as empty.
	Prepare(ctx context.Context, dimensions int) error
	// Put adds or replaces points.
	Put(ctx context.Context, points []Point) error
	// Get returns those of the points that exist, in any order.
	Get(ctx context.Context, ids []string, withVectors bool) ([]Point, error)
	// Search answers each query with its hits, nearest first, without vectors.
	Search(ctx context.Context, queries []Query) ([][]Hit, error)
	// Scan returns a page of the points that match a filter, without vectors, and
	// the cursor of the next page. The first cursor and the last are empty.
	Scan(ctx context.Context, filter json.RawMessage, cursor string, limit int) (points []Point, next string, err error)
	// Count returns how many points match a filter.
	Count(ctx context.Context, filter json.RawMessage) (int64, error)
	// Shelve sets the scope and shelf of those of the points that exist, and nothing else.
	Shelve(ctx context.Context, ids []string, scope string, shelf Shelf) error
	// Delete removes those of the points that exist, leaving as little trace as the store allows.
	Delete(ctx context.Context, ids []string) error
	Close() error
}

// A Shelf groups points, so that a search for one group is not crowded by another.
type Shelf string

// The shelves. A point that Colorfast did not write has none.
const (
	ShelfUntrusted Shelf = "untrusted"
	ShelfTrusted   Shelf = "trusted"
	ShelfVouching  Shelf = "vouching" // trusted, and vouches for an identifier
	ShelfRetired   Shelf = "retired"  // replaced or revoked
)

// A Point is a stored text.
type Point struct {
	ID       string // a UUID in canonical form or, in an adopted collection, a decimal number
	Scope    string // empty if Colorfast did not write or adopt it
	Shelf    Shelf
	Message  bool // part of a chat, and so no document
	Text     string
	Metadata json.RawMessage // a JSON object or empty; it reads back as the same JSON value
	Vector   []float32
}

// A Query is one search.
type Query struct {
	Vector     []float32
	Scopes     []string        // a hit has one of these scopes
	Documents  bool            // no messages, and also points that have no scope
	ScopedOnly bool            // leave out the points that have no scope; a Backend may ignore it
	Shelves    []Shelf         // a hit is on one of these; if empty, anywhere but ShelfRetired
	Filter     json.RawMessage // on metadata, in Qdrant's REST JSON; an unknown part is an error
	Threshold  float32         // the worst score to return; none if zero
	Limit      int
	// IDs, if there are any, are the only points to consider. A Backend may ignore
	// them, and recall then gets those points with a further call.
	IDs []string
}

// A Hit is a point that a search found.
type Hit struct {
	Point
	Score    float32 // as the store reports it
	Nearness float32 // Score, negated where lower is nearer
}
