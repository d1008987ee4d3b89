package embedded

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// A search is exact only if no ceiling is ever below the true score.
func TestCeilingsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 400).Draw(t, "dimensions")
		element := rapid.OneOf(rapid.Float32(), rapid.Float32Range(-1, 1), rapid.SampledFrom([]float32{0, 1, -1, 0.0039, 300}))
		vector := rapid.Map(rapid.SliceOfN(element, 1, 12), func(pattern []float32) []float32 {
			v := slices.Repeat(pattern, n)[:n]
			normalize(v)
			return v
		})
		g := newGroup()
		var entries []*entry
		for i, v := range rapid.SliceOfN(vector, 2, blockSize).Draw(t, "vectors") {
			entries = append(entries, &entry{id: strconv.Itoa(i)})
			g.add(entries[i], v)
		}
		g.remove(rapid.SampledFrom(entries).Draw(t, "removed"))

		query := vector.Draw(t, "query")
		if rapid.Bool().Draw(t, "worst") { // along what the first sketch lost
			for i, x := range g.spots[0].vector {
				query[i] = x - float32(g.codes[i])*g.sketches[0].scale
			}
			normalize(query)
		}
		codes, sketch := appendCodes(nil, query)
		ceilings := make([]float32, len(g.spots))
		g.ceilings(ceilings, 0, codes, sketch)
		for i, e := range g.spots {
			var score float64
			for j, x := range e.vector {
				score += float64(x) * float64(query[j])
			}
			if gap := float64(ceilings[i]) - score; e.at != i || math.IsNaN(gap) || gap < 0 || gap > 0.35 {
				t.Fatalf("entry %d, at %d, scores %v under a ceiling of %v", i, e.at, score, ceilings[i])
			}
		}
	})
}
