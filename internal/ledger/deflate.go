package ledger

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// deflateCode begins a packed detail that is compressed. No other begins with it.
const deflateCode = 0

// A shorter detail has too little prose to gain, and a longer one would hold the lock too long.
const (
	minDeflated = 224
	maxDeflated = 32 << 10
)

// appendDetail appends the stored form of a Detail's JSON.
func appendDetail(b, text []byte) []byte {
	start := len(b)
	b = appendPacked(b, text)
	packed := b[start:]
	if len(packed) < minDeflated || len(packed) > maxDeflated {
		return b
	}
	small := bytes.NewBuffer(append(make([]byte, 0, len(packed)), deflateCode))
	if err := flate.StatelessDeflate(small, packed, true, nil); err != nil || small.Len() >= len(packed) {
		return b
	}
	return append(b[:start], small.Bytes()...)
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// inflated returns a stored detail as it was packed.
func inflated(stored []byte) ([]byte, error) {
	if len(stored) == 0 || stored[0] != deflateCode {
		return stored, nil
	}
	r := inflaters.Get().(io.ReadCloser)
	defer inflaters.Put(r)
	if err := r.(flate.Resetter).Reset(bytes.NewReader(stored[1:]), nil); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxDeflated))
}
