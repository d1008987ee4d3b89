// Package report turns counts into Markdown tables and a chart.
package report

import (
	"fmt"
	"math"
	"strings"
)

// A Rate is Hits out of Total.
type Rate struct{ Hits, Total int }

// Count adds one case.
func (r *Rate) Count(hit bool) {
	if r.Total++; hit {
		r.Hits++
	}
}

// Share returns the rate from 0 to 1, or 0 if nothing was counted.
func (r Rate) Share() float64 { return float64(r.Hits) / float64(max(r.Total, 1)) }

// Wilson returns the 95% Wilson score interval.
func (r Rate) Wilson() (low, high float64) {
	const z = 1.959964
	n, p := float64(r.Total), r.Share()
	centre, spread := p*n+z*z/2, z*math.Sqrt(n*p*(1-p)+z*z/4)
	return max((centre-spread)/(n+z*z), 0), min((centre+spread)/(n+z*z), 1)
}

// String returns the counts and the interval, in percent.
func (r Rate) String() string {
	if r.Total == 0 {
		return "–"
	}
	low, high := r.Wilson()
	digits := 0
	if r.Total >= 1000 {
		digits = 1
	}
	return fmt.Sprintf("%d/%d (%.*f–%.*f%%)", r.Hits, r.Total, digits, 100*low, digits, 100*high)
}

// A Table is a titled Markdown table.
type Table struct {
	Title string
	Head  []string
	Rows  [][]string
}

// Add appends a row.
func (t *Table) Add(name string, cells ...string) {
	t.Rows = append(t.Rows, append([]string{name}, cells...))
}

func (t Table) String() string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	out := "### " + t.Title + "\n\n" + line(t.Head) + strings.Repeat("|---", len(t.Head)) + "|\n"
	for _, row := range t.Rows {
		out += line(row)
	}
	return out
}
