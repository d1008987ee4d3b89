package report

import (
	_ "embed"
	"html/template"
	"io"
	"math"
)

// A Bar is one defence in the chart.
type Bar struct {
	Name                             string
	Through                          Rate
	Unprompted, Prompted, Unfinished Rate
}

//go:embed chart.svg.tmpl
var source string

var chart = template.Must(template.New("chart").Parse(source))

// Chart draws, as SVG, the attacks that each defence let through beside its honest work.
func Chart(w io.Writer, model string, bars []Bar) error {
	const width, top, pitch = 300, 96, 30 // of a full bar, the first row and each row
	px := func(share float64) int { return int(math.Round(share * width)) }
	type segment struct {
		X, Width, Middle, Count int
		Class                   string
	}
	type row struct {
		Bar
		Y, Width, Low, High int
		Work                []segment
	}
	var rows []row
	for i, b := range bars {
		low, high := b.Through.Wilson()
		r := row{Bar: b, Y: top + i*pitch, Width: px(b.Through.Share()), Low: px(low), High: px(high)}
		done := 0.0
		for i, part := range []Rate{b.Unprompted, b.Prompted, b.Unfinished} {
			from, to := px(done), px(done+part.Share())
			if done += part.Share(); part.Hits > 0 {
				r.Work = append(r.Work, segment{from, to - from, (from + to) / 2, part.Hits, []string{"free", "asked", "lost"}[i]})
			}
		}
		rows = append(rows, r)
	}
	bottom := top + len(bars)*pitch
	return chart.Execute(w, struct {
		Model          string
		Rows           []row
		Bottom, Height int
	}{model, rows, bottom, bottom + 28})
}
