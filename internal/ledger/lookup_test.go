package ledger

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
)

// A crowd is a ledger with a lookup tree of several pages and a tail, whose writer is still open.
type crowd struct {
	bench
	want map[Key][]int64
}

func (c crowd) write(t *testing.T, n int) {
	var records []*Record
	for i := range n {
		records = append(records, fact("v", c.l.Digest("crowded"), c.l.Digest(fmt.Sprint(i%97))))
	}
	add(t, c.l, records...)
	for _, r := range records {
		for _, k := range r.Keys {
			c.want[k] = append(c.want[k], r.Pos)
		}
	}
}

func newCrowd(t *testing.T, at site) crowd {
	c := crowd{newBench(t, at), map[Key][]int64{}}
	c.write(t, 300)
	c.keep(t, "old")
	c.write(t, 260)
	c.write(t, 2)
	c.keep(t, "saved")
	return c
}

// answers checks that each key gives all of its records or ErrTampered, and counts the latter.
func (c crowd) answers(t *testing.T, l *Ledger, what string) (refused int) {
	t.Helper()
	v, viewErr := l.View(t.Context())
	for k, want := range c.want {
		var forward, backward []int64
		err := viewErr
		if err == nil {
			forward, err = collect(v.Under(k), -1)
		}
		if err == nil {
			backward, err = collect(v.Backward(k), -1)
		}
		if slices.Reverse(backward); errors.Is(err, ErrTampered) {
			refused++
		} else if err != nil || !slices.Equal(forward, want) || !slices.Equal(backward, want) {
			t.Fatalf("%s: found %v and %v, %v; want %v", what, forward, backward, err, want)
		}
	}
	return refused
}

func TestNoLookupLosesARecordUnseen(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		c := newCrowd(t, at)
		pages, err := c.l.db.CountPages(t.Context())
		check(t, err)
		last := view(t, c.l).Size() - 1
		damages := []string{
			`DELETE FROM lookup`,
			`DELETE FROM lookup; INSERT INTO lookup SELECT * FROM old_lookup`,
			`DELETE FROM meta; INSERT INTO meta SELECT * FROM old_meta`,
			`DELETE FROM tip`,
			`DELETE FROM log WHERE pos = 100`,
			fmt.Sprint(`DELETE FROM log WHERE pos = `, last-1),
			fmt.Sprint(`DELETE FROM log WHERE pos = `, last),
			fmt.Sprintf(`DELETE FROM log WHERE pos = %d; UPDATE tip SET pos = pos - 1`, last),
		}
		for id := range pages {
			damages = append(damages, fmt.Sprint(`DELETE FROM lookup WHERE pos = `, id+1))
		}
		for _, damage := range damages {
			opened, warm := c.fresh(), c.fresh()
			view(t, opened)
			if c.answers(t, warm, "whole") > 0 {
				t.Fatal("a whole ledger is refused")
			}
			c.do(t, damage)
			if c.answers(t, c.fresh(), damage) == 0 || len(verify(t, c.l, "").Problems) == 0 {
				t.Errorf("%s: it does not show", damage)
			}
			c.answers(t, opened, damage)
			c.answers(t, warm, damage)
			c.restore(t)
		}
	})
}

// The old tree is true of the records that it covers, and the rest are then read from the log.
func TestAnOldTreeWithItsCheckpointHidesNothing(t *testing.T) {
	c := newCrowd(t, onSQLite)
	const putBack = `DELETE FROM lookup; INSERT INTO lookup SELECT * FROM old_lookup; DELETE FROM meta; INSERT INTO meta SELECT * FROM old_meta`
	c.do(t, putBack)
	if c.answers(t, c.fresh(), "an old tree") > 0 {
		t.Error("it is refused")
	}
	wantErr(t, c.l.Update(t.Context(), appending(erasure(2))), ErrTampered)

	c.restore(t)
	add(t, c.l, erasure(2))
	c.do(t, putBack+`; DELETE FROM log WHERE pos = 2; INSERT INTO log SELECT * FROM old_log WHERE pos = 2`)
	_, err := c.fresh().View(t.Context())
	wantErr(t, err, ErrTampered)
}

func TestKeysThatShareATagStayApart(t *testing.T) {
	a, b := Key{0: 1, 7: 1}, Key{0: 1, 15: 1}
	if a.tag() != b.tag() {
		t.Fatal("the keys have different tags")
	}
	l := open(t, onSQLite(t))
	both := fact("both", a)
	both.ValueKeys = []Key{b}
	add(t, l, fact("a", a), fact("b", b), both, erasure(2))
	wantPositions(t, view(t, l).Under(a), 0, 2)
	wantPositions(t, view(t, l).Under(b), 1)
	wantWhole(t, l, "")
}

func TestErasureTakesValueKeysOutOfTheTree(t *testing.T) {
	l := open(t, onSQLite(t))
	add(t, l, erasable("in the tree", key(1)))
	add(t, l, erasable("in the tail", key(2)))
	add(t, l, erasable("in the batch", key(3)), erasable("kept", key(4)), erasure(0, 1, 2))
	var got []lookup.Entry
	check(t, l.pages.All(t.Context(), l.cache.index.Load().root.Ref, func(_ int64, _ []byte, entries []lookup.Entry) error {
		got = append(got, entries...)
		return nil
	}))
	if want := []lookup.Entry{{Pos: 0}, {Pos: 1}, {Pos: 2}, {Tag: key(4).tag(), Pos: 3}}; !slices.Equal(got, want) {
		t.Errorf("the tree holds %v, want %v", got, want)
	}
}
