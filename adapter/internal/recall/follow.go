package recall

import (
	"context"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
	"github.com/colorfast/colorfast/internal/ledger"
)

const (
	// maxIndexed is how many of a scope's newest memories are matched by their words.
	maxIndexed = 100_000
	// maxBehind is the most new memories that a search indexes itself. With more, the index is built anew.
	maxBehind = 4096
)

// A scopeIndex is the word index of one scope. It follows the ledger, and so every process's writes.
type scopeIndex struct {
	scope string

	turn  chan struct{}    // held while following; guards the next three
	next  int64            // the first position not yet followed
	epoch state.Epoch      // of the revocations and erasures followed
	ids   map[int64]string // of the memories, by position

	mu    sync.Mutex
	words wordindex.Index
}

func newScopeIndex(scope string) *scopeIndex {
	return &scopeIndex{scope: scope, turn: make(chan struct{}, 1), ids: map[int64]string{}}
}

func (x *scopeIndex) bytes() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return 1024 + x.words.Size()
}

// changes are what has happened to a scope's memories.
type changes struct {
	added   []*ledger.Record // oldest first
	gone    []int64          // cleared or forgotten
	recheck bool             // some may have left recall, or come back
}

// read gathers the changes since the last, up to a number of new memories.
func (x *scopeIndex) read(snap *state.Snapshot, most int) (c changes, err error) {
	for r, err := range snap.Backward(snap.Keys.Scope(x.scope)) {
		if err != nil {
			return c, err
		}
		if r.Pos < x.next || len(c.added) == most {
			break
		}
		switch {
		case r.Kind == ledger.Memory && !r.Erased:
			c.added = append(c.added, r)
		case r.Kind == ledger.Retire && len(r.Parents) == 0:
			c.gone = append(c.gone, r.Targets...)
		case r.Kind == ledger.Retire:
			c.recheck = true
		}
	}
	slices.Reverse(c.added)
	if x.next == 0 || x.epoch == snap.Revocations.Epoch {
		return c, nil
	}
	c.recheck = true
	for r, err := range snap.Backward(snap.Keys.AllControls) {
		if err != nil || r.Pos < x.next {
			return c, err
		}
		if r.Kind == ledger.Erase {
			c.gone = append(c.gone, r.Targets...)
		}
	}
	return c, nil
}

// load fills a new index.
func (x *scopeIndex) load(ctx context.Context, store backend.Backend, snap *state.Snapshot) error {
	c, err := x.read(snap, maxIndexed)
	if err != nil {
		return err
	}
	return x.apply(ctx, store, snap, c, nil)
}

// catchUp brings the index up to a snapshot, unless it had better be built anew.
func (x *scopeIndex) catchUp(ctx context.Context, store backend.Backend, snap *state.Snapshot, known []label.Checked) (current bool, err error) {
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if snap.Size() < x.next {
		return true, nil
	}
	c, err := x.read(snap, maxBehind)
	if err != nil || len(c.added) == maxBehind || len(x.ids) > 2*maxIndexed {
		return false, err
	}
	return true, x.apply(ctx, store, snap, c, known)
}

// apply can be repeated after an error.
func (x *scopeIndex) apply(ctx context.Context, store backend.Backend, snap *state.Snapshot, c changes, known []label.Checked) error {
	slices.Sort(c.gone)
	added := slices.DeleteFunc(c.added, func(r *ledger.Record) bool {
		_, gone := slices.BinarySearch(c.gone, r.Pos)
		return gone
	})
	for page := range slices.Chunk(added, state.PageSize) {
		texts, err := textsOf(ctx, store, page, known)
		if err != nil {
			return err
		}
		var docs []wordindex.Doc
		for _, r := range page {
			m := state.MemoryOf(r)
			if text, ok := texts[m.PointID]; ok {
				x.ids[r.Pos], docs = m.PointID, append(docs, docOf(r, text))
			}
		}
		x.mu.Lock()
		x.words.Add(docs)
		x.mu.Unlock()
	}
	var gone []string
	for _, pos := range c.gone {
		if id, ok := x.ids[pos]; ok {
			gone = append(gone, id)
			delete(x.ids, pos)
		}
	}
	x.next, x.epoch = snap.Size(), snap.Revocations.Epoch
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.words.Remove(gone); c.recheck {
		x.words.Recheck()
	}
	return nil
}

func docOf(r *ledger.Record, text string) wordindex.Doc {
	m := state.MemoryOf(r)
	d := wordindex.Doc{ID: m.PointID, Text: text, Conversation: m.Conversation, Trusted: !r.Trust.Taints(), Answer: m.Role == api.RoleAssistant}
	// A request of no conversation is labelled just before its answer.
	switch {
	case d.Conversation != "":
	case m.Role == api.RoleUser:
		d.Conversation = "\x00" + state.ID(r.Pos)
	case d.Answer:
		d.Conversation = "\x00" + state.ID(r.Pos-1)
	}
	return d
}

// textsOf returns what the store has for some labels, unchecked: the index only proposes hits.
func textsOf(ctx context.Context, store backend.Backend, labels []*ledger.Record, known []label.Checked) (map[string]string, error) {
	texts := make(map[string]string, len(labels))
	var ids []string
	for _, r := range labels {
		id := state.MemoryOf(r).PointID
		if i := slices.IndexFunc(known, func(c label.Checked) bool { return c.ID == id && c.Status == api.Intact }); i >= 0 {
			texts[id] = known[i].Text
		} else {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return texts, nil
	}
	points, err := store.Get(ctx, ids, false)
	for _, p := range points {
		texts[p.ID] = p.Text
	}
	return texts, err
}
