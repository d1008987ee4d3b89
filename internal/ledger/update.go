package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
	"github.com/colorfast/colorfast/internal/wait"
)

// A transaction takes no more callbacks once it has this many, or this many bytes.
const (
	maxBatch      = 1024
	maxBatchBytes = 16 << 20
)

// The writer queues this process's updates. The caller at the front leads: it runs its
// own callback and those that wait behind it in one transaction, then wakes the next leader.
type writer struct {
	mu      sync.Mutex
	queue   []*job
	leading bool

	unsealed atomic.Bool // this process has appended since it stored a checkpoint
}

type job struct {
	ctx  context.Context
	f    func(*Tx) error
	seal bool // store a checkpoint
	err  error
	wake chan bool // true: lead; false: err is the result
}

var errAbandoned = errors.New("a ledger update was abandoned: a callback ended its goroutine")

// Update calls f at most once, with every other writer in every process shut out, and
// returns nil once what f appended is durable. If f fails or panics, nothing is appended.
// If the commit fails, either all of it was stored or none.
//
// Concurrent updates share a transaction, so f may run on another goroutine. It should be
// quick, and must not call Update or Close. Once f has begun, Update waits for the outcome
// even if ctx is cancelled.
func (l *Ledger) Update(ctx context.Context, f func(*Tx) error) error {
	return l.submit(&job{ctx: ctx, f: f})
}

// sealTail stores a checkpoint if this process has appended since it last did.
func (l *Ledger) sealTail() error {
	if !l.writer.unsealed.Load() {
		return nil
	}
	return l.submit(&job{ctx: context.Background(), f: func(*Tx) error { return nil }, seal: true})
}

func (l *Ledger) submit(j *job) error {
	if l.writer.await(j) {
		l.lead(j)
	}
	return j.err
}

// await reports whether j is to lead. If not, it is finished.
func (w *writer) await(j *job) bool {
	w.mu.Lock()
	if !w.leading {
		w.leading = true
		w.mu.Unlock()
		return true
	}
	j.wake = make(chan bool, 1)
	w.queue = append(w.queue, j)
	w.mu.Unlock()
	select {
	case lead := <-j.wake:
		return lead
	case <-j.ctx.Done():
	}
	w.mu.Lock()
	i := slices.Index(w.queue, j)
	if i >= 0 {
		w.queue = slices.Delete(w.queue, i, i+1)
	}
	w.mu.Unlock()
	if i < 0 {
		return <-j.wake
	}
	j.err = j.ctx.Err()
	return false
}

// next takes a job off the queue. If there is none and resign is set, nobody leads any more.
func (w *writer) next(resign bool) *job {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 {
		w.leading = !resign
		return nil
	}
	j := w.queue[0]
	w.queue[0], w.queue = nil, w.queue[1:]
	return j
}

func (l *Ledger) lead(first *job) {
	jobs, err := []*job{first}, errAbandoned
	defer func() {
		for _, j := range jobs {
			// Even one that appended nothing may have read what was then not stored.
			if j.err == nil {
				j.err = err
			}
			if j != first {
				j.wake <- false
			}
		}
		if j := l.writer.next(true); j != nil {
			j.wake <- true
		}
	}()
	txn, h, beginErr := l.begin(first.ctx)
	if beginErr != nil {
		err = beginErr
		// Those who wait would each fail the same way, unless it was the leader's own ctx.
		for first.ctx.Err() == nil && len(jobs) < maxBatch {
			j := l.writer.next(false)
			if j == nil {
				break
			}
			jobs = append(jobs, j)
		}
		return
	}
	defer txn.End()
	b := &batch{l: l, stored: h.size, tree: h.clone(), under: map[Key][]int64{}}
	seal := false
	for j := first; ; jobs = append(jobs, j) {
		j.err, seal = b.run(j.ctx, j.f), seal || j.seal
		if len(jobs) == maxBatch || b.bytes >= maxBatchBytes {
			break
		}
		if j = l.writer.next(false); j == nil {
			break
		}
	}
	err = l.commit(txn, b, seal)
}

// begin takes the lock and catches up.
func (l *Ledger) begin(ctx context.Context) (*store.Txn, *head, error) {
	seen := l.cache.head.Load()
	txn, tip, err := l.db.Begin(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("locking the ledger: %w", err)
	}
	h, err := l.catchUp(ctx, seen, tip)
	if err != nil {
		txn.End()
		return nil, nil, err
	}
	return txn, h, nil
}

// commit stores a batch. It is for many callers, so it heeds none of their contexts.
func (l *Ledger) commit(txn *store.Txn, b *batch, seal bool) (err error) {
	rows := b.change.Rows
	if len(rows) == 0 && !seal {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait.Patience)
	defer cancel()
	h := &head{tree: b.tree}
	if len(rows) > 0 {
		h.mac = rows[len(rows)-1].MAC
	}
	b.blankRows()
	l.putMark(&b.change, b.stored, h)
	var edit *lookup.Edit
	if seal || b.mustSeal(l.cache.index.Load()) {
		if edit, err = l.seal(ctx, b); err != nil {
			return err
		}
	}
	if err := txn.Commit(ctx, &b.change); err != nil {
		// The next to catch up finds out whether it was stored.
		return fmt.Errorf("committing to the ledger, which may or may not have stored the update: %w", err)
	}
	if l.writer.unsealed.Store(edit == nil); edit != nil {
		for _, p := range edit.Pages {
			l.cache.pages.Put(p.ID, p)
		}
		l.cache.rebase(h.size, edit.Root)
	}
	l.cache.advance(h, b.records)
	return nil
}

// mustSeal reports whether the batch cannot just join the index's tail. The first one seals,
// since a log that is cut down to nothing has no row to show it.
func (b *batch) mustSeal(x *index) bool {
	entries := len(x.tail)
	for _, r := range b.records {
		entries += len(r.Keys) + len(r.ValueKeys)
	}
	return b.erases || b.stored == 0 || entries >= maxTail || b.tree.size-x.size >= maxTail || x.tailBytes+b.bytes >= maxTailBytes
}
