package console

import (
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
)

// branches limits, level by level, how many ancestors of one record are shown.
var branches = []int{12, 3, 2, 1, 1}

// A lineage is a record above those that it came from.
type lineage struct {
	Root    *describe.Node
	Omitted int
}

func (c *Console) lineage(p *page, id string) (*lineage, error) {
	entries, err := c.monitor.Why(p.ctx, id)
	if err != nil {
		return nil, err
	}
	root := describe.Tree(entries)
	return &lineage{Root: root, Omitted: len(entries) - prune(root, 0)}, nil
}

// prune cuts earlier calls and far records from a tree, and returns the number left.
func prune(n *describe.Node, level int) int {
	all, left := n.From, 1
	n.From = nil
	for _, ancestor := range all {
		earlierCall := ancestor.Kind == "verdict" && len(ancestor.From) == 0
		if !earlierCall && level < len(branches) && len(n.From) < branches[level] {
			n.From, left = append(n.From, ancestor), left+prune(ancestor, level+1)
		}
	}
	return left
}

// record shows any record in full, with its lineage.
func (c *Console) record(p *page) error {
	l, err := c.lineage(p, p.Query.Get("id"))
	if err == nil {
		p.Body = l
	}
	return err
}

// Fields are those of a verdict's call.
func (l *lineage) Fields() []field { return fieldsOf(api.Approval{Input: l.Root.Input}) }
