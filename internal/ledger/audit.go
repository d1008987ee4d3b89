package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// An audit is one pass over a snapshot of the ledger.
type audit struct {
	keys     *keyring
	progress func(done, total int64)
	// each, if set, gets every row and its record without Detail, valid during
	// the call. The audit then ends at the first problem.
	each func(store.Row, *Record) error
	// eachPage, if set, then gets every lookup row.
	eachPage func(id int64, page []byte) error

	stored         claim // the stored checkpoint
	lastMAC        []byte
	total, records int64
	next           int64 // the position that should come next
	tree           tree  // a zero hash stands for one that damage has made unknown
	bad            positions
	blank, erased  positions // those that have no detail, and those that should have none
	listed         *tally    // what the stored lookup tree should hold
	problems       []problem
	dropped        int

	record  Record // of the present row, as are the next two
	entries []lookup.Entry
	leaf    leaf
}

func (k *keyring) newAudit(progress func(done, total int64)) *audit {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	return &audit{keys: k, listed: newTally(random(16)), progress: progress, bad: positions{}, blank: positions{}, erased: positions{}}
}

func (a *audit) run(ctx context.Context, db store.Reader) error {
	if err := a.checkLog(ctx, db); err != nil {
		return err
	}
	tip, err := db.Tip(ctx)
	if err == nil && a.total >= a.stored.N { // or the cut is already reported
		err = a.note(a.keys.checkTip(tip))
	}
	if err == nil && a.stored.lookup != nil {
		err = a.note(a.checkLookup(ctx, db, &tally{cipher: a.listed.cipher}))
	}
	if err == nil {
		a.progress(a.total, a.total)
	}
	return err
}

// checkLog checks what every format has: the seal, the stored checkpoint and the records.
func (a *audit) checkLog(ctx context.Context, db store.Reader) (err error) {
	if a.total, err = db.Size(ctx); err != nil {
		return err
	}
	if err := a.note(a.checkMeta(ctx, db)); err != nil {
		return err
	}
	a.stored, _, err = a.keys.checkStored(ctx, db)
	if err := a.note(err); err != nil {
		return err
	}
	if err := a.scan(ctx, db); err != nil {
		return err
	}
	if a.next < min(a.stored.N, a.total) {
		a.flag(a.next, missing)
	}
	a.checkErasures()
	return nil
}

func (a *audit) checkMeta(ctx context.Context, db store.Reader) error {
	meta, err := db.Meta(ctx)
	if err != nil {
		return err
	}
	keys, err := unseal(a.keys.key, meta)
	if err != nil || keys.publicKey != a.keys.publicKey || keys.format != a.keys.format {
		return tampered("the seal or the format number was altered")
	}
	return nil
}

// A chunk is rows on their way from the goroutine that reads to the one that checks.
type chunk struct {
	rows []store.Row
	buf  []byte
}

// scan checks the log on this goroutine, while another reads it.
func (a *audit) scan(ctx context.Context, db store.Reader) error {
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
		return err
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
	a.records, a.lastMAC = a.records+1, append(a.lastMAC[:0], row.MAC...)
	r := &a.record
	f := a.keys.authenticate(&a.leaf, row)
	if f == "" {
		a.place(row)
		if _, ok := parse(r, &a.leaf, row); !ok {
			f = altered
		}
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
	if !a.leaf.fits(a.tree.push(a.leaf.hash())) && known {
		a.flag(row.Pos, "does not follow from the records before it: some are from another copy of this ledger")
	}
	if top := &a.tree.edge[len(a.tree.edge)-1]; a.leaf.hasTop() {
		*top = a.leaf.top()
	} else if !known {
		*top = tlog.Hash{}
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
	if r.Pos < a.stored.N {
		a.entries = lookup.Sorted(appendEntries(a.entries[:0], r.Pos, r.Keys, r.ValueKeys))
		a.listed.addEntries(a.entries...)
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
		a.flag(pos, detailBack)
	}
}
