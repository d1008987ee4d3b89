package console

import (
	"cmp"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/provenance"
)

// The picture's measures, in pixels, and its limits.
const (
	boxWidth, boxHeight = 236, 68
	gapAcross, gapDown  = 56, 12
	margin              = 4
	boxLetters          = 28
	maxBoxes            = 20
)

// A picture has a record on the left, and what it came from to the right.
type picture struct {
	Root                api.Entry
	Width, Height       int
	BoxWidth, BoxHeight int
	Boxes               []box
	Arrows              []arrow
	Omitted             int
}

// A box's texts have been made visible.
type box struct {
	X, Y                   int
	ID, Kind, Tone         string
	Standing, From, Detail string
	Hint                   string
}

type arrow struct {
	Path, Tone string
	Vouched    bool
}

// draw lays out the nearest of Why's entries.
func draw(entries []api.Entry) *picture {
	p := &picture{Root: entries[0], BoxWidth: boxWidth, BoxHeight: boxHeight, Omitted: max(0, len(entries)-maxBoxes)}
	entries = entries[:min(len(entries), maxBoxes)]
	index := map[string]int{}
	for i, e := range entries {
		index[e.ID] = i
	}
	var links [][2]int // child and ancestor
	for child, e := range entries {
		for _, id := range describe.Ancestors(e) {
			if ancestor, ok := index[id]; ok {
				links = append(links, [2]int{child, ancestor})
			}
		}
	}
	// A record stands one column past the farthest of its children, so all arrows point left.
	column := make([]int, len(entries))
	for range entries {
		for _, l := range links {
			column[l[1]] = max(column[l[1]], column[l[0]]+1)
		}
	}
	filled := map[int]int{}
	for i, e := range entries {
		b := newBox(e)
		b.X = margin + column[i]*(boxWidth+gapAcross)
		b.Y = margin + filled[column[i]]*(boxHeight+gapDown)
		filled[column[i]]++
		p.Width, p.Height = max(p.Width, b.X+boxWidth+margin), max(p.Height, b.Y+boxHeight+gapDown)
		p.Boxes = append(p.Boxes, b)
	}
	for _, l := range links {
		to, from := p.Boxes[l[0]], p.Boxes[l[1]]
		p.Arrows = append(p.Arrows, arrow{Path: curve(from, to), Tone: from.Tone, Vouched: describe.Vouched(entries[l[0]], from.ID)})
	}
	return p
}

func newBox(e api.Entry) box {
	fit := func(s string) string {
		return describe.Clip(provenance.Visible(describe.Clip(s, 2*boxLetters)), boxLetters)
	}
	content := cmp.Or(describe.Content(e), string(e.Label.Step))
	return box{
		ID: e.ID, Kind: e.Kind, Tone: cmp.Or(string(e.Outcome), e.Label.Trust.String()),
		Standing: describe.Standing(e), From: fit(describe.From(e)), Detail: fit(content),
		Hint: provenance.Visible(describe.Time(e.Label.Time) + ", " + describe.From(e) + ": " + describe.Clip(content, 400)),
	}
}

// curve joins two boxes. Across other columns it runs in the gap between rows, clear of their boxes.
func curve(from, to box) string {
	x, y := from.X, from.Y+boxHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	bend := func(toY int) {
		path += fmt.Sprintf(" C%d %d %d %d %d %d", x-gapAcross/2, y, x-gapAcross/2, toY, x-gapAcross, toY)
		x, y = x-gapAcross, toY
	}
	if lastGap := to.X + boxWidth + gapAcross; x > lastGap {
		bend(from.Y + boxHeight + gapDown/2)
		x = lastGap
		path += fmt.Sprintf(" H%d", x)
	}
	bend(to.Y + boxHeight/2)
	return path
}
