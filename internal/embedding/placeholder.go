package embedding

import (
	"math"
	"slices"
	"sync"
)

var placeholders sync.Map // by size

// Placeholder returns the vector of a text that is yet to be embedded. It points in no text's direction.
// The monitor knows it by its value, so it needs no flag on its way through the plugin or a store.
func Placeholder(dimensions int) []float32 {
	if known, ok := placeholders.Load(dimensions); ok {
		return known.([]float32)
	}
	vector := make([]float32, dimensions)
	for i := range vector {
		vector[i] = float32(math.Sin(float64((i + 1) * (i + 1))))
	}
	size := float32(1) // so that a store which makes vectors unit ones leaves it alone
	if dimensions < 16 {
		size = 0.618 // with so few directions, a real vector could share it
	}
	placeholders.Store(dimensions, scaled(vector, size))
	return vector
}

// IsPlaceholder reports whether a vector is the Placeholder, allowing for a store's rounding.
func IsPlaceholder(vector []float32) bool {
	return len(vector) > 0 && alike(vector, Placeholder(len(vector)), 1e-5)
}

func alike(a, b []float32, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) <= tolerance })
}
