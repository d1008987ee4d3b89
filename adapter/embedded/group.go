package embedded

import (
	"math"
	"slices"

	"github.com/tphakala/simd/i8"
)

// A group holds the points of one place. A scan is bound by the speed of memory,
// so it reads each vector's sketch, and the vector only if the sketch cannot rule it out.
type group struct {
	entries  []*entry
	sketches []sketch // in the order of entries, as are the codes
	codes    []int8
}

type entry struct {
	row
	vector []float32 // of unit length, or zero
	at     int       // in its group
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

// ceilings gives, for the entries that start at from, a score that each cannot exceed.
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

func (g *group) add(e *entry) {
	var s sketch
	g.codes, s = appendCodes(g.codes, e.vector)
	e.at = len(g.entries)
	g.entries, g.sketches = append(g.entries, e), append(g.sketches, s)
}

// remove moves the last entry into e's place.
func (g *group) remove(e *entry) {
	last, n := len(g.entries)-1, len(e.vector)
	copy(g.codes[e.at*n:], g.codes[last*n:])
	g.entries[e.at], g.sketches[e.at] = g.entries[last], g.sketches[last]
	g.entries[last].at = e.at
	g.entries[last] = nil
	g.entries, g.sketches, g.codes = g.entries[:last], g.sketches[:last], g.codes[:last*n]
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
