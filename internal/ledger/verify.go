package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

const maxProblems = 100

// A Report is the result of Verify.
type Report struct {
	Records  int64
	Problems []string // the first bad record first; empty if the ledger is whole
}

// Verify checks every record, the tree, the lookup rows and the stored checkpoint, as they
// stand at one moment. Given an earlier checkpoint, it checks that the log extends it.
// Damage is reported and is not an error. progress may be nil.
func (l *Ledger) Verify(ctx context.Context, earlier string, progress func(done, total int64)) (Report, error) {
	a := l.newAudit(progress)
	err := l.db.Snapshot(ctx, func(db store.Reader) error {
		if earlier != "" {
			c, err := openEarlier(earlier, l.publicKey, l.EarlierKeys)
			if err == nil {
				_, err = l.checkClaim(ctx, db, c, "earlier")
			}
			if err := a.note(err); err != nil {
				return err
			}
		}
		return a.run(ctx, db)
	})
	if err != nil {
		return Report{}, err
	}
	return Report{a.records, a.report()}, nil
}

type problem struct {
	pos  int64
	text string
}

func (a *audit) add(pos int64, text string) {
	if a.problems = append(a.problems, problem{pos, text}); len(a.problems) > 10*maxProblems {
		a.trim()
	}
}

func (a *audit) flag(pos int64, f flaw) {
	if !a.bad.has(pos) {
		a.bad.add(pos)
		a.add(pos, fmt.Sprintf("r%d %s", pos, f))
	}
}

// note reports err if it is damage, and otherwise returns it.
func (a *audit) note(err error) error {
	if !errors.Is(err, ErrTampered) {
		return err
	}
	a.add(math.MaxInt64, strings.TrimPrefix(err.Error(), ErrTampered.Error()+": "))
	return nil
}

func (a *audit) trim() {
	slices.SortStableFunc(a.problems, func(p, q problem) int { return cmp.Compare(p.pos, q.pos) })
	if extra := len(a.problems) - maxProblems; extra > 0 {
		a.problems, a.dropped = a.problems[:maxProblems], a.dropped+extra
	}
}

func (a *audit) report() (lines []string) {
	a.trim()
	for _, p := range a.problems {
		if !slices.Contains(lines, p.text) {
			lines = append(lines, p.text)
		}
	}
	if a.dropped > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", a.dropped))
	}
	return lines
}

// err returns the first problem as an error.
func (a *audit) err() error {
	if len(a.problems) == 0 {
		return nil
	}
	return tampered("%s", a.report()[0])
}
