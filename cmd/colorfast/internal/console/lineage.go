package console

import (
	"cmp"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/provenance"
)

// The picture's measures, in pixels.
const (
	boxWidth, boxHeight = 330, 50
	gapAcross, gapDown  = 76, 8
	margin              = 2
	boxLetters          = 41
)

// branches limits, column by column, how many ancestors of one record are drawn.
var branches = []int{8, 3, 2, 1, 1}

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

func draw(entries []api.Entry) *picture {
	p := &picture{Root: entries[0], BoxWidth: boxWidth, BoxHeight: boxHeight}
	p.place(describe.Tree(entries), 0, margin)
	p.Omitted = len(entries) - len(p.Boxes)
	return p
}

// place draws n's subtree from the height top down. It returns n's box, which is
// centred on its ancestors, and the next free height.
func (p *picture) place(n *describe.Node, column, top int) (box, int) {
	b, free := newBox(n.Entry), top
	b.X, b.Y = margin+column*(boxWidth+gapAcross), top
	var drawn []*describe.Node
	var from []box
	for _, ancestor := range n.From {
		earlierCall := ancestor.Kind == "verdict" && len(ancestor.From) == 0
		if !earlierCall && column < len(branches) && len(from) < branches[column] {
			var a box
			a, free = p.place(ancestor, column+1, free)
			drawn, from = append(drawn, ancestor), append(from, a)
			b.Y = (from[0].Y + a.Y) / 2
		}
	}
	for i, a := range from {
		y, toY, middle := a.Y+boxHeight/2, b.Y+boxHeight/2, a.X-gapAcross/2
		path := fmt.Sprintf("M%d %d C%d %d %d %d %d %d h-8", a.X, y, middle, y, middle, toY, b.X+boxWidth+8, toY)
		p.Arrows = append(p.Arrows, arrow{Path: path, Tone: a.Tone, Vouched: drawn[i].Vouched})
	}
	p.Boxes = append(p.Boxes, b)
	p.Width, p.Height = max(p.Width, b.X+boxWidth+margin), max(p.Height, b.Y+boxHeight+margin)
	return b, max(free, top+boxHeight+gapDown)
}

func newBox(e api.Entry) box {
	fit := func(s string, letters int) string {
		return describe.Clip(provenance.Visible(describe.Clip(s, 2*letters)), max(letters, 0))
	}
	content, standing := describe.Content(e), describe.Standing(e)
	return box{
		ID: e.ID, Kind: e.Kind, Tone: cmp.Or(string(e.Outcome), e.Label.Trust.String()), Standing: standing,
		From: fit(describe.From(e), boxLetters-len(e.Kind+e.ID+standing)-3), Detail: fit(content, boxLetters),
		Hint: provenance.Visible(describe.Time(e.Label.Time) + ", " + describe.From(e) + ": " + describe.Clip(content, 400)),
	}
}
