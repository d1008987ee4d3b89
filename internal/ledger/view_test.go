package ledger

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/provenance"
)

func fullRecord() *Record {
	return &Record{
		Kind: Hold, Time: time.Now(), Scope: key(9), Trust: provenance.External,
		Parents: []int64{0, 300}, Targets: []int64{1 << 40}, Under: []int64{7},
		Keys: []Key{key(1), key(1)}, ValueKeys: []Key{key(2), key(1)},
		Detail: Detail{
			Input: "{\"to\":\"<é\u202e\x00>\"}", Risk: provenance.Purchase, Digest: key(3), Names: []Key{key(4)},
			Findings: []Finding{{Argument: "to", Kind: provenance.IBAN, FirstSeen: []int64{3}}},
		},
	}
}

func TestRecordReadsBackTheSame(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		written := []*Record{fullRecord(), {Kind: Use}}
		add(t, open(t, cfg), written...)
		v := view(t, open(t, cfg))
		for _, want := range written {
			got, err := v.Get(want.Pos)
			check(t, err)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		}
		wantPositions(t, v.Under(key(1)), 0)
		for _, pos := range []int64{-1, 2} {
			if _, err := v.Get(pos); err == nil || errors.Is(err, ErrTampered) {
				t.Errorf("Get(%d): %v", pos, err)
			}
		}
	})
}

// A model is the log as a plain list: for each record, the keys that it is under.
type model []struct{ keys, valueKeys []Key }

func (m model) compare(t *testing.T, v *View, rng *rand.Rand) {
	t.Helper()
	k, from, limit := key(rng.IntN(8)), rng.Int64N(v.Size()+2)-1, []int{1, 3, 20, -1}[rng.IntN(4)]
	if rng.IntN(2) == 0 {
		k = key(100 + int(from)/3) // has three records at most
	}
	op := rng.IntN(9)
	var want []int64
	for pos, r := range m[:v.Size()] {
		under := slices.Contains(r.keys, k) || slices.Contains(r.valueKeys, k)
		if op < 7 && under || op == 7 && int64(pos) >= from || op == 8 && int64(pos) <= from {
			want = append(want, int64(pos))
		}
	}
	records := v.Under(k)
	switch op {
	case 0:
		check(t, v.Prefetch([]Key{k, key(rng.IntN(8)), key(99), k}))
	case 4, 5, 6:
		records = v.Backward(k)
		slices.Reverse(want)
	case 7:
		records = v.Scan(from, false)
	case 8:
		records = v.Scan(from, true)
		slices.Reverse(want)
	}
	if limit > 0 {
		want = want[:min(limit, len(want))]
	}
	got, err := collect(records, limit)
	check(t, err)
	if !slices.Equal(got, want) {
		t.Fatalf("operation %d at size %d:\ngot  %v\nwant %v", op, v.Size(), got, want)
	}
}

// Two handles write and read at random, through old views and new, with caches
// that are at times too small to hold anything for long.
func TestAgainstModel(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg, rng := at(t), rand.New(rand.NewPCG(1, 2))
		handles := []*Ledger{open(t, cfg), open(t, cfg)}
		var m model
		refuse := errors.New("refused")
		for range 60 {
			l := handles[rng.IntN(2)]
			old, next, failing := view(t, l), slices.Clone(m), rng.IntN(5) == 0
			erased := false
			err := l.Update(t.Context(), func(tx *Tx) error {
				for range rng.IntN(40) {
					r := fact("v", key(rng.IntN(7)))
					r.ValueKeys = []Key{key(rng.IntN(3)), key(100 + int(tx.Size())/3)}
					if len(next) > 0 && rng.IntN(100) == 0 {
						r, erased = erasure(rng.Int64N(tx.Size()), tx.Size()-1), true
						next[r.Targets[0]].valueKeys, next[r.Targets[1]].valueKeys = nil, nil
					}
					next = append(next, model{{r.Keys, r.ValueKeys}}...)
					if tx.Append(r); rng.IntN(10) == 0 {
						next.compare(t, tx.View, rng)
					}
				}
				if failing {
					return refuse
				}
				return nil
			})
			if failing {
				wantErr(t, err, refuse)
			} else {
				check(t, err)
				m = next
			}
			for _, l := range handles {
				if rng.IntN(4) == 0 {
					l.cache.records.clear()
					l.cache.pages.clear()
					l.cache.records.budget, l.cache.pages.budget = 1000*rng.IntN(50), 1000*rng.IntN(20)
				}
				v := view(t, l)
				for range 5 {
					m.compare(t, v, rng)
				}
			}
			if !erased {
				m.compare(t, old, rng)
			}
		}
		wantWhole(t, handles[0], "")
	})
}

func TestQueriesNeeded(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		writer := open(t, cfg)
		addMany(t, writer, 3000, key(0))
		var points []Key
		var labels []*Record
		for i := range 1000 {
			if points = append(points, key(1+i)); i%2 == 0 {
				labels = append(labels, fact("label", points[i]))
			}
		}
		add(t, writer, labels...)
		check(t, writer.sealTail())
		l := open(t, cfg)
		v, reads := view(t, l), countSteps(t, cfg, ledgertest.Read)
		costs := func(what string, want int64, f func()) {
			t.Helper()
			reads.Store(0)
			if f(); reads.Load() != want {
				t.Errorf("%s took %d queries, want %d", what, reads.Load(), want)
			}
		}
		take := func(backward bool, n int) {
			records := v.Under(key(0))
			if backward {
				records = v.Backward(key(0))
			}
			found, err := collect(records, n)
			if check(t, err); len(found) != n {
				t.Fatalf("found %d records, want %d", len(found), n)
			}
		}
		costs("the first of many, through two levels of the tree", 3, func() { take(false, 1) })
		costs("the last 20", 3, func() { take(true, 20) })
		add(t, l, fact("new", key(0)))
		costs("a view", 1, func() { v = view(t, l) })
		costs("both again, after an append", 0, func() { take(false, 1); take(true, 20) })
		expecting := v.Expecting(points)
		costs("a hit, with other keys expected", 0, func() { _, _ = collect(expecting.Under(key(0)), 1) })
		costs("a miss, which prefetches those", 2, func() { wantPositions(t, expecting.Under(points[0]), 3000) })
		costs("a miss", 0, func() { wantPositions(t, v.Under(points[1])) })
		add(t, writer, fact("late", points[1]))
		costs("following another's append", 2, func() { v = view(t, l) })
		costs("hits and misses", 0, func() {
			check(t, v.Prefetch(points))
			wantPositions(t, v.Under(points[0]), 3000)
			wantPositions(t, v.Under(points[1]), 3501)
			wantPositions(t, v.Backward(points[999]))
		})
		if n := testing.AllocsPerRun(100, func() {
			for _, err := range v.Under(points[0]) {
				if err != nil {
					t.Error(err)
				}
			}
		}); n > 0 {
			t.Errorf("a warm Under allocates %v times", n)
		}

		// A tail too long to follow, and a prefetch that one key overflows.
		addMany(t, writer, maxFollow+1, points[3])
		v = view(t, l)
		check(t, v.Prefetch(points[:6]))
		costs("the keys after a crowded one", 0, func() { wantPositions(t, v.Under(points[4]), 3002) })
		if found, err := collect(v.Under(points[3]), -1); err != nil || len(found) != maxFollow+1 {
			t.Errorf("found %d records: %v", len(found), err)
		}
	})
}

// However fills and commits interleave, a view lists exactly the records before its size.
func TestReadersRaceWriters(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		handles := []*Ledger{open(t, cfg), open(t, cfg)}
		const total, run = 400, 4
		var g errgroup.Group
		for i := range 8 {
			l := handles[i%2]
			g.Go(func() error {
				for range total / 8 {
					err := l.Update(t.Context(), func(tx *Tx) error {
						tx.Append(fact("v", key(int(tx.Size()/run))))
						return nil
					})
					if err != nil {
						return err
					}
					v, err := l.View(t.Context())
					if err != nil {
						return err
					}
					last := v.Size() - 1
					found, err := collect(v.Backward(key(int(last/run))), -1)
					if err != nil || len(found) != int(last%run)+1 || found[0] != last {
						return errors.Join(err, fmt.Errorf("at size %d found %v", v.Size(), found))
					}
					if err := v.Prefetch([]Key{key(int(last/run) + 1)}); err != nil {
						return err
					}
				}
				return nil
			})
		}
		check(t, g.Wait())
		wantWhole(t, handles[0], "")
	})
}

func TestCacheIsBoundedByBytes(t *testing.T) {
	l := open(t, onSQLite(t))
	for range 12 {
		var records []*Record
		for range 8 {
			records = append(records, fact(strings.Repeat("x", 1<<20), key(1)))
		}
		add(t, l, records...)
	}
	if found, err := collect(view(t, l).Under(key(1)), -1); err != nil || len(found) != 96 {
		t.Fatalf("found %d records: %v", len(found), err)
	}
	runtime.GC()
	runtime.GC()
	var mem runtime.MemStats
	if runtime.ReadMemStats(&mem); mem.HeapAlloc > 64<<20 {
		t.Errorf("the heap holds %d MB", mem.HeapAlloc>>20)
	}
}
