package ledger

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// An audit is one pass over a snapshot of the ledger.
type audit struct {
	l        *Ledger
	progress func(done, total int64)
	// each, if set, gets every row and its record without Detail, valid during
	// the call. The audit then ends at the first problem.
	each func(store.Row, *Record) error

	total, records int64
	next           int64 // the position that should come next
	tree           tree  // a zero hash stands for one that damage has made unknown
	bad            positions
	blank, erased  positions // those that have no detail, and those that should have none
	links          *tally
	problems       []problem
	dropped        int

	record Record // scratch, as are the next two
	keys   []Key
	hashes []byte
}

func (l *Ledger) newAudit(progress func(done, total int64)) *audit {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	return &audit{l: l, progress: progress, bad: positions{}, blank: positions{}, erased: positions{}}
}

func (a *audit) run(ctx context.Context, db store.Reader) error {
	tip, err := db.Tip(ctx)
	if err != nil {
		return err
	}
	a.total = max(tip.Size, 0)
	if err := a.note(a.checkMeta(ctx, db)); err != nil {
		return err
	}
	if err := a.note(a.l.checkStored(ctx, db)); err != nil {
		return err
	}
	secret := random(16)
	a.links = newTally(secret)
	stored := newTally(secret)
	if err := a.scan(ctx, db, stored); err != nil {
		return err
	}
	a.checkErasures()
	if err := a.checkLinks(ctx, db, stored); err != nil {
		return err
	}
	a.progress(a.total, a.total)
	return nil
}

func (a *audit) checkMeta(ctx context.Context, db store.Reader) error {
	meta, err := db.Meta(ctx)
	if err != nil {
		return err
	}
	keys, err := unseal(a.l.key, meta[metaSeal])
	if err != nil || keys.publicKey != a.l.publicKey || checkFormat(meta) != nil {
		return tampered("the seal or the format number was altered")
	}
	return nil
}

// A chunk is rows on their way from the goroutine that reads to the one that checks.
type chunk struct {
	rows []store.Row
	buf  []byte
}

// scan checks the log on this goroutine, while another reads it and then tallies the lookup rows.
func (a *audit) scan(ctx context.Context, db store.Reader, stored *tally) error {
	const inFlight, chunkBytes = 8, 256 << 10
	filled, free := make(chan *chunk, inFlight), make(chan *chunk, inFlight)
	for range inFlight {
		free <- new(chunk)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var reader errgroup.Group
	reader.Go(func() error {
		c := <-free
		err := db.All(ctx, func(row store.Row) bool {
			if c.rows = append(c.rows, row.CloneInto(&c.buf)); len(c.buf) >= chunkBytes {
				filled <- c
				c = <-free
			}
			return true
		})
		filled <- c
		close(filled)
		if err != nil {
			return err
		}
		return db.Links(ctx, stored.add)
	})
	var err error
	for c := range filled {
		for i := 0; err == nil && i < len(c.rows); i++ {
			err = a.check(c.rows[i])
		}
		if err != nil {
			cancel()
		} else if a.records < a.total {
			a.progress(a.records, a.total)
		}
		c.rows, c.buf = c.rows[:0], c.buf[:0]
		free <- c
	}
	return cmp.Or(err, reader.Wait())
}

func (a *audit) check(row store.Row) error {
	a.records++
	r := &a.record
	f := a.l.checkHashes(row)
	if f == "" {
		a.place(row)
		_, f = checkContent(r, row)
	}
	if f != "" {
		a.flag(row.Pos, f)
	} else {
		a.tallyRecord(r)
	}
	// Rows that are not authentic say nothing of where the log should end.
	if row.Pos == a.next {
		a.next++
	}
	if a.each == nil {
		return nil
	}
	if err := a.err(); err != nil {
		return err
	}
	return a.each(row, r)
}

// place adds an authentic row to the tree, and checks its hashes against the rows before it.
func (a *audit) place(row store.Row) {
	switch last := row.Pos - 1; {
	case last == a.next:
		a.flag(last, missing)
	case last > a.next:
		a.add(a.next, fmt.Sprintf("r%d to r%d are missing or damaged", a.next, last))
		for pos := a.next; pos <= last; pos++ {
			a.bad.add(pos)
		}
	}
	a.next = row.Pos
	if a.tree.size != row.Pos {
		a.tree = tree{row.Pos, make([]tlog.Hash, bits.OnesCount64(uint64(row.Pos)))}
	}
	joined := a.tree.edge[len(a.tree.edge)-bits.TrailingZeros64(^uint64(row.Pos)):]
	known := !slices.Contains(joined, tlog.Hash{})
	if a.hashes = a.tree.push(a.hashes[:0], tlog.Hash(row.Hashes)); !bytes.Equal(a.hashes, row.Hashes) {
		if known {
			a.flag(row.Pos, "does not follow from the records before it: some are from another copy of this ledger")
		}
		a.tree.edge[len(a.tree.edge)-1] = tlog.Hash(row.Hashes[len(row.Hashes)-tlog.HashSize:])
	}
}

func (a *audit) tallyRecord(r *Record) {
	if r.Erased {
		a.blank.add(r.Pos)
	}
	if r.Kind == Erase {
		for _, target := range r.Targets {
			a.erased.add(target)
		}
	}
	a.keys = a.l.lookupKeys(a.keys, r)
	for i := range a.keys {
		a.links.add(a.keys[i][:], r.Pos)
	}
}

func (a *audit) checkErasures() {
	lastBad := int64(-1)
	for pos := range a.bad.without(nil) {
		lastBad = max(lastBad, pos)
	}
	for pos := range a.blank.without(a.erased) {
		if pos < lastBad { // which may be what erased it, and so is named first
			a.add(math.MaxInt64, fmt.Sprintf("r%d has no detail, and no sound record erased it", pos))
		} else {
			a.flag(pos, detailLost)
		}
	}
	for pos := range a.erased.without(a.blank) {
		a.flag(pos, "was erased, and its detail has been put back")
	}
}
