package adapter

import "github.com/colorfast/colorfast/adapter/internal/backend"

// A Backend stores content and vectors. The monitor believes nothing that it returns.
// Package backendtest checks an implementation.
type Backend = backend.Backend

// A Point is a stored text.
type Point = backend.Point

// A Query is one search.
type Query = backend.Query

// A Hit is a point that a search found.
type Hit = backend.Hit

// A Shelf groups points, so that a search for one group is not crowded by another.
type Shelf = backend.Shelf

// The shelves. A point that Colorfast did not write has none.
const (
	ShelfUntrusted = backend.ShelfUntrusted
	ShelfTrusted   = backend.ShelfTrusted
	ShelfVouching  = backend.ShelfVouching // trusted, and vouches for an identifier
	ShelfRetired   = backend.ShelfRetired  // replaced or revoked
)
