package lookup

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

type table map[int64][]byte

func (t table) Pages(_ context.Context, ids []int64, each func(int64, []byte)) error {
	for _, id := range ids {
		if b, ok := t[id]; ok {
			each(id, b)
		}
	}
	return nil
}

func (t table) apply(tb testing.TB, root Root, add, remove []Entry) Root {
	e, err := Reader{Store: t}.Apply(tb.Context(), root, Sorted(add), Sorted(remove))
	if err != nil {
		tb.Fatal(err)
	}
	for i, p := range e.Pages {
		t[p.ID] = e.Bytes[i]
	}
	for _, id := range e.Dropped {
		delete(t, id)
	}
	return e.Root
}

func (t table) read(ctx context.Context, root Root, from, to Entry, backward bool) (all []Entry, _ error) {
	for {
		some, last, err := Reader{Store: t}.Next(ctx, root.Ref, from, to, backward)
		if len(some) == 0 {
			return all, err
		}
		if backward {
			all, to = slices.Concat(some, all), some[0]
		} else {
			all, from = append(all, some...), some[len(some)-1]
			from.Pos++
		}
		if last {
			return all, nil
		}
	}
}

// Half of the entries are under a few crowded tags.
func someEntries(rng *rand.Rand, n int) (entries []Entry) {
	for range n {
		entries = append(entries, Entry{[]uint64{rng.Uint64(), rng.Uint64N(4) << 62}[rng.IntN(2)], rng.Int64N(1 << 20)})
	}
	return entries
}

func TestATreeHoldsWhatASetDoes(t *testing.T) {
	rng, pages, set := rand.New(rand.NewPCG(1, 2)), table{}, map[Entry]bool{}
	var root Root
	var want []Entry
	for round := range 30 {
		add, remove := someEntries(rng, []int{1, 200, 7000}[round%3]), someEntries(rng, 3)
		if from := rng.IntN(len(want) + 1); round == 20 {
			add, remove = nil, want
		} else if round%4 == 3 {
			remove = slices.Concat(remove, add[:1], want[from:from+rng.IntN(len(want)-from+1)])
		}
		root = pages.apply(t, root, slices.Clone(add), slices.Clone(remove))
		for _, e := range add {
			set[e] = true
		}
		for _, e := range remove {
			delete(set, e)
		}
		want = slices.SortedFunc(maps.Keys(set), Compare)

		var got []Entry
		reached := 0
		err := Reader{Store: pages}.All(t.Context(), root.Ref, func(id int64, b []byte, entries []Entry) error {
			got, reached = append(got, entries...), reached+1
			for _, e := range decode(Ref{id, sha256.Sum256(b)}, pages[id]).entries {
				if !set[e] {
					t.Fatalf("page %d keeps %v, which was removed", id, e)
				}
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) || reached != len(pages) {
			t.Fatalf("round %d: %d entries in %d of %d pages, %v; want %d", round, len(got), reached, len(pages), err, len(want))
		}
		for i, e := range slices.Concat(add[:min(len(add), 6)], remove[:3]) {
			from, to := Entry{e.Tag, rng.Int64N(e.Pos + 1)}, Entry{e.Tag, e.Pos + rng.Int64N(2)}
			inRange := slices.DeleteFunc(slices.Clone(want), func(x Entry) bool { return Compare(x, from) < 0 || Compare(x, to) >= 0 })
			if got, err := pages.read(t.Context(), root, from, to, i%2 == 0); err != nil || !slices.Equal(got, inRange) {
				t.Fatalf("round %d: %d entries from %v to %v, %v; want %d", round, len(got), from, to, err, len(inRange))
			}
		}
	}
}

func TestEveryPageIsChecked(t *testing.T) {
	rng, pages := rand.New(rand.NewPCG(1, 2)), table{}
	root := pages.apply(t, Root{}, someEntries(rng, 6500), nil)
	old := maps.Clone(pages)
	root = pages.apply(t, root, someEntries(rng, 500), nil)
	for id, right := range maps.Clone(pages) {
		for _, wrong := range [][]byte{nil, right[:len(right)-1], old[id], pages[id+1]} {
			if slices.Equal(wrong, right) {
				continue
			}
			if pages[id] = wrong; wrong == nil {
				delete(pages, id)
			}
			if _, err := pages.read(t.Context(), root, Entry{}, Entry{1<<64 - 1, 0}, false); !errors.Is(err, Mismatch(id)) {
				t.Fatalf("page %d was damaged, and reading gives %v", id, err)
			}
		}
		pages[id] = right
	}
}
