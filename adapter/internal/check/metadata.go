package check

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

// Canonical returns metadata in the one form that its digest is taken of. An empty object is nil.
func Canonical(metadata []byte) ([]byte, error) {
	if len(metadata) == 0 {
		return nil, nil
	}
	value := jsontext.Value(bytes.Clone(metadata))
	if err := value.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return nil, Invalid("metadata is not valid JSON with distinct keys")
	}
	if string(value) == "{}" || string(value) == "null" {
		return nil, nil
	}
	return value, nil
}

// Metadata canonicalizes metadata, and refuses what some store would not give back the same.
func Metadata(metadata []byte) ([]byte, error) {
	if err := Size("metadata", len(metadata), api.MaxText); err != nil {
		return nil, err
	}
	canonical, err := Canonical(metadata)
	if err != nil || canonical == nil {
		return nil, err
	}
	if canonical[0] != '{' {
		return nil, Invalid("metadata must be a JSON object")
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(canonical))
	for {
		token, err := d.ReadToken()
		if errors.Is(err, io.EOF) {
			return canonical, nil
		} else if err != nil {
			return nil, Invalid("metadata is not valid JSON")
		}
		switch _, n := d.StackIndex(d.StackDepth()); {
		case d.StackDepth() > api.MaxNesting:
			return nil, fmt.Errorf("%w: metadata is nested over %d deep", api.ErrTooLarge, api.MaxNesting)
		case token.Kind() == '"' && d.StackDepth() == 1 && n%2 == 1:
			if key := token.String(); key == "content" || strings.HasPrefix(key, "colorfast") {
				return nil, Invalid("the metadata key %.40q is reserved; rename it", key)
			}
		case token.Kind() == '0' && !survives(token.String()):
			return nil, Invalid("metadata has a whole number beyond 64 bits; store it as a string")
		}
	}
}

// survives reports whether a number is the same after being held as an int64 or a float64.
func survives(number string) bool {
	if _, err := strconv.ParseInt(number, 10, 64); err == nil {
		return true
	}
	rounded := jsontext.Value(number)
	return rounded.Canonicalize() == nil && string(rounded) == number
}
