package cli

import (
	"fmt"
	"strings"
)

// item prints one element of a list, as JSON or as a row under the header.
func (a *app) item(first bool, v any, header []string, cells ...string) {
	if a.json {
		a.out.JSON(v)
		return
	}
	if first {
		a.out.Row(header...)
	}
	a.out.Row(cells...)
}

// count returns "1 memory" or "2 memories".
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
