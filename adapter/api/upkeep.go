package api

import "context"

// Upkeep is what a monitor's own background work and metrics use. Few hosts call it.
type Upkeep interface {
	// Backfill stores the vectors of memories that were written while the embedder was down, and returns
	// the next that wait for one, oldest first. A monitor that has an embedder does this by itself.
	Backfill(ctx context.Context, done []Embedding) ([]Memory, error)
	// Health returns the figures behind the metrics.
	Health(ctx context.Context) (Health, error)
}

// An Embedding is a memory's vector. With none, the memory stops waiting and only its words find it.
type Embedding struct {
	Memory string
	Vector []float32
}

// Health is a monitor's present state. Its counts start when the monitor's process does.
type Health struct {
	PendingApprovals   int64 // held calls that wait for a person
	RunMemory          int64 // bytes that open runs are reckoned to hold
	RewrittenReads     int64 // reads of a point that no longer matches its digest
	DeferredEmbeddings int64 // texts that the embedder did not embed in time
}
