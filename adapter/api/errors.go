package api

import "errors"

// A monitor's errors wrap one of these, or a context's error.
var (
	ErrInvalid     = errors.New("invalid input")
	ErrTooLarge    = errors.New("over the limit")
	ErrNoRun       = errors.New("no such run") // never begun, ended, abandoned, or broken by an earlier error
	ErrNotFound    = errors.New("not found")
	ErrNotUsable   = errors.New("approval cannot be used")
	ErrDimensions  = errors.New("wrong vector size")
	ErrKey         = errors.New("missing or wrong ledger key")
	ErrFormat      = errors.New("unsupported format")
	ErrTampered    = errors.New("ledger is damaged")
	ErrUnavailable = errors.New("unavailable") // the ledger, the store, the embedder or the plugin did not answer
)

// Limits. Past one, a call fails with ErrTooLarge. Tool input has its own in package gate.
const (
	MaxText    = 1 << 20  // bytes in a memory, its metadata, or a request
	MaxResult  = 32 << 20 // bytes in a tool's result or an input
	MaxName    = 512      // bytes in a scope, conversation, domain or person
	MaxSource  = 16 << 10 // bytes in a source, which may be a URL
	MaxBatch   = 10_000   // items in one write, and results of one search
	MaxNesting = 32       // depth of metadata and of a filter
	MaxLineage = 2_000    // entries that Why returns
)
