package describe

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
)

// A Node is a record, with the records that it came from.
type Node struct {
	api.Entry
	Vouched bool     // for the verdict that it stands under
	From    []*Node  // those that vouched first, then the untrusted ones
	Also    []string // the IDs of those that stand elsewhere in the tree, or that Why left out
}

// Tree arranges Why's entries so that each stands once, as near to the first as it can.
func Tree(entries []api.Entry) *Node {
	unplaced := map[string]*Node{}
	for _, e := range entries[1:] {
		unplaced[e.ID] = &Node{Entry: e}
	}
	root := &Node{Entry: entries[0]}
	for queue := []*Node{root}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, queue[0].adopt(unplaced)...)
	}
	return root
}

// adopt fills in From and Also, and returns the nodes whose own ancestors are still to be placed.
func (n *Node) adopt(unplaced map[string]*Node) (next []*Node) {
	ids := slices.Clone(n.Label.Parents)
	vouching := 0
	if n.Kind == "verdict" {
		ids, vouching = slices.Concat(n.Support, ids), len(n.Support)
	}
	direct, met := len(ids), map[string]bool{}
	for i := 0; i < len(ids); i++ {
		id := ids[i]
		ancestor, again := unplaced[id], met[id]
		if met[id] = true; ancestor == nil {
			if i < direct && !again {
				n.Also = append(n.Also, id)
			}
			continue
		}
		delete(unplaced, id)
		ancestor.Vouched, n.From = i < vouching, append(n.From, ancestor)
		// In the ledger an earlier verdict stands for all that its run had seen. People read that better as one list.
		if ancestor.Kind == "verdict" && (n.Kind == "verdict" || n.Kind == "memory") {
			ids = append(ids, ancestor.Label.Parents...)
		} else {
			next = append(next, ancestor)
		}
	}
	slices.SortStableFunc(n.From, func(a, b *Node) int { return a.rank() - b.rank() })
	return next
}

func (n *Node) rank() int {
	switch {
	case n.Vouched:
		return 0
	case n.Kind == "verdict":
		return 3
	case n.Label.Trust.Taints():
		return 1
	}
	return 2
}
