package cli

import (
	"fmt"
	"strings"
)

// excerpt is how many characters of a text a table or a tree shows.
const excerpt = 100

// result prints v as JSON, or else calls show.
func (a *app) result(v any, show func()) {
	if a.json {
		a.out.JSON(v)
		return
	}
	show()
}

// item prints one element of a list, as JSON or as a row under the header.
func (a *app) item(first bool, v any, header []string, cells ...string) {
	a.result(v, func() {
		if first {
			a.out.Row(header...)
		}
		a.out.Row(cells...)
	})
}

// none tells a person that a list is empty.
func (a *app) none(n int, what string) {
	if n == 0 && !a.json {
		a.out.Line("No %s.", what)
	}
}

// field prints a named line under a heading, if it has a value.
func (a *app) field(name, value string) {
	if value != "" {
		a.out.Line("  %-14s %s", name, value)
	}
}

// fields prints the first of many values under one name.
func (a *app) fields(name string, values []string) {
	const most = 20
	for _, value := range values[:min(len(values), most)] {
		a.field(name, value)
	}
	if len(values) > most {
		a.field(name, fmt.Sprintf("and %d more, which --json lists", len(values)-most))
	}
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
