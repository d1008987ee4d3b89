package embedded

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/backendtest"
)

// BenchmarkRecall times the three queries of a turn, top 10 of each shelf.
func BenchmarkRecall(b *testing.B) {
	shelves := []adapter.Shelf{adapter.ShelfTrusted, adapter.ShelfUntrusted, adapter.ShelfVouching}
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			backend, all := open(b, filepath.Join(b.TempDir(), ContentFile)), points(0, n, "ana", 384)
			for i := range all {
				all[i].Shelf = shelves[i%len(shelves)]
			}
			must(b, backend.Put(b.Context(), all))
			seed := 0
			recall := func() {
				seed--
				vector := backendtest.Vector(seed, 384)
				var queries []adapter.Query
				for i := range shelves {
					queries = append(queries, adapter.Query{Vector: vector, Scopes: []string{"ana"}, Shelves: shelves[i : i+1], Limit: 10})
				}
				_, err := backend.Search(b.Context(), queries)
				must(b, err)
			}
			recall() // reads the scope
			for b.Loop() {
				recall()
			}
		})
	}
}
