//go:build ablate

package ablate

import (
	"os"
	"slices"
	"strings"
)

var off = strings.Split(os.Getenv("COLORFAST_ABLATE"), ",")

// Off reports whether a rule is switched off.
func Off(r Rule) bool { return slices.Contains(off, string(r)) }
