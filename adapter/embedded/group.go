package embedded

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/tphakala/simd/i8"
)

// A group holds the points of one place. A scan is bound by the speed of memory,
// so it reads each vector's sketch, and the vector only if the sketch cannot rule it out.
type group struct {
	spots    []*spot
	sketches []sketch // in the order of spots, as are the codes
	codes    []int8
	byHash   map[uint64]*spot
}

// A spot is a vector with the points that have it, so that a text which comes again and again is scored once.
type spot struct {
	vector  []float32 // of unit length, or zero
	hash    uint64
	entries []*entry // in order of ID
	at      int      // in its group
}

type entry struct {
	row
	spot *spot
}

func newGroup() *group { return &group{byHash: map[uint64]*spot{}} }

func (s *spot) find(id string) int {
	i, _ := slices.BinarySearchFunc(s.entries, id, func(e *entry, id string) int { return cmp.Compare(e.id, id) })
	return i
}

func hashOf(v []float32) (hash uint64) {
	for _, x := range v {
		hash = (bits.RotateLeft64(hash, 29) ^ uint64(math.Float32bits(x))) * 0x9e3779b97f4a7c15
	}
	return hash
}

// A sketch stands for a vector with a byte for each element: the vector lies within
// slack of its codes times scale.
type sketch struct{ scale, slack float32 }

// maxDimensions keeps a product of codes within an int32.
const maxDimensions = 1 << 16

// appendCodes sketches v.
func appendCodes(codes []int8, v []float32) ([]int8, sketch) {
	var largest float32
	for _, x := range v {
		largest = max(largest, x, -x)
	}
	scale := max(largest, 1e-30) / math.MaxInt8
	codes = slices.Grow(codes, len(v))
	var lost float64
	for _, x := range v {
		code := math.RoundToEven(float64(x / scale))
		rest := float64(x) - code*float64(scale)
		codes, lost = append(codes, int8(code)), lost+rest*rest
	}
	return codes, sketch{scale, float32(math.Sqrt(lost))}
}

// blockSize is how many ceilings are worked out at once.
const blockSize = 64

// ceilings gives, for the spots that start at from, a score that each cannot exceed.
// By the Cauchy-Schwarz inequality, the product of two sketches of unit vectors is
// off by at most a + b + ab, where a and b are their slacks.
func (g *group) ceilings(out []float32, from int, codes []int8, query sketch) {
	const rounding = 1e-3 // far more than float32 arithmetic loses
	var rows [blockSize][]int8
	var products [blockSize]int32
	for i := range out {
		rows[i] = g.codes[(from+i)*len(codes):][:len(codes)]
	}
	i8.DotProductBatch(products[:], rows[:len(out)], codes)
	for i, s := range g.sketches[from:][:len(out)] {
		out[i] = float32(products[i])*s.scale*query.scale + s.slack + query.slack + s.slack*query.slack + rounding
	}
}

func (g *group) add(e *entry, vector []float32) {
	hash := hashOf(vector)
	if e.spot = g.byHash[hash]; e.spot == nil || !slices.Equal(e.spot.vector, vector) {
		var s sketch
		g.codes, s = appendCodes(g.codes, vector)
		e.spot = &spot{vector: vector, hash: hash, at: len(g.spots)}
		g.spots, g.sketches, g.byHash[hash] = append(g.spots, e.spot), append(g.sketches, s), e.spot
	}
	e.spot.entries = slices.Insert(e.spot.entries, e.spot.find(e.id), e)
}

// remove takes e out. If that empties its spot, the last one moves into its place.
func (g *group) remove(e *entry) {
	s, i := e.spot, e.spot.find(e.id)
	if s.entries = slices.Delete(s.entries, i, i+1); len(s.entries) > 0 {
		return
	}
	delete(g.byHash, s.hash)
	last, n := len(g.spots)-1, len(s.vector)
	copy(g.codes[s.at*n:], g.codes[last*n:])
	g.spots[s.at], g.sketches[s.at] = g.spots[last], g.sketches[last]
	g.spots[last].at = s.at
	g.spots[last] = nil
	g.spots, g.sketches, g.codes = g.spots[:last], g.sketches[:last], g.codes[:last*n]
}

func length(v []float32) float64 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}

// normalize scales v to unit length, unless it is zero, and reports whether it is finite.
func normalize(v []float32) bool {
	n := length(v)
	if n > 0 {
		scale := 1 / n
		for i, x := range v {
			v[i] = float32(float64(x) * scale)
		}
	}
	return !math.IsNaN(n) && !math.IsInf(n, 0)
}
