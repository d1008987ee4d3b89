// Package text turns the bytes of users' files into text.
package text

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader returns r as UTF-8, going by its byte-order mark if it has one.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll reads a text of at most limit bytes.
func ReadAll(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(Reader(r), int64(limit)+1))
	if len(data) > limit {
		return "", fmt.Errorf("over the limit of %d bytes", limit)
	}
	return string(data), err
}
