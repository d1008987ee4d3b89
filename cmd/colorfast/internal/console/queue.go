package console

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/adapter/api"
)

const maxShown = 100 // cards that the script keeps in the queue

var tabs = []struct {
	choice
	states []api.ApprovalState
}{
	{choice{Title: "Waiting"}, []api.ApprovalState{api.Pending}},
	{choice{Value: "started", Title: "Started"}, []api.ApprovalState{api.Started}},
	{choice{Value: "decided", Title: "Decided"}, []api.ApprovalState{api.Approved, api.Declined, api.Started, api.Done, api.Failed}},
	{choice{Value: "expired", Title: "Expired"}, []api.ApprovalState{api.Expired, api.Lapsed}},
}

var orders = []struct {
	choice
	order   api.ApprovalOrder
	reverse bool
}{
	{choice{Value: "oldest", Title: "Oldest first"}, api.OrderTime, false},
	{choice{Value: "newest", Title: "Newest first"}, api.OrderTime, true},
	{choice{Value: "risk", Title: "Riskiest first"}, api.OrderRisk, false},
	{choice{Value: "user", Title: "By user"}, api.OrderScope, false},
	{choice{Value: "tool", Title: "By tool"}, api.OrderTool, false},
}

type queuePage struct {
	Tabs, Orders, Tools []choice
	Started             int
	List                list[api.Approval]
	Cards               []*card
	Gone                []*card // those that the browser shows, and that have left this list
}

func (c *Console) queue(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	body := &queuePage{}
	q, err := body.choose(p)
	if err != nil {
		return err
	}
	counts, err := c.monitor.CountApprovals(p.ctx, api.ApprovalQuery{Scope: p.Scope})
	if err != nil {
		return err
	}
	body.List, err = readList(p, func(a api.Approval) string { return a.ID }, func(after string, reverse bool, limit int) ([]api.Approval, error) {
		q := q
		q.After, q.Reverse, q.Limit = after, q.Reverse != reverse, limit
		return c.monitor.Approvals(p.ctx, q)
	})
	if err != nil {
		return err
	}
	body.count(counts, q)

	var ids []string
	for _, a := range body.List.Items {
		ids = append(ids, a.ID)
	}
	gone := slices.DeleteFunc(strings.Fields(p.Query.Get("shown")), func(id string) bool { return slices.Contains(ids, id) })
	if body.Cards, err = c.cards(p, ids); err != nil {
		return err
	}
	if body.Gone, err = c.cards(p, gone[:min(len(gone), maxShown)]); err != nil {
		return err
	}
	p.Body = body
	return nil
}

// choose reads the tab and the order. Waiting calls start with the oldest, and others with the newest.
func (b *queuePage) choose(p *page) (api.ApprovalQuery, error) {
	for _, t := range tabs {
		b.Tabs = append(b.Tabs, t.choice)
	}
	for _, o := range orders {
		b.Orders = append(b.Orders, o.choice)
	}
	tab, err1 := p.choose("state", b.Tabs)
	if p.Query.Get("sort") == "" {
		b.Orders[min(tab, 1)].Value = ""
	}
	order, err2 := p.choose("sort", b.Orders)
	return api.ApprovalQuery{
		Scope: p.Scope, Tool: p.Query.Get("tool"), States: tabs[tab].states, Order: orders[order].order, Reverse: orders[order].reverse,
	}, errors.Join(err1, err2)
}

func (b *queuePage) count(counts []api.ApprovalCount, q api.ApprovalQuery) {
	tools := map[string]int{}
	if q.Tool != "" {
		tools[q.Tool] = 0
	}
	for _, n := range counts {
		if slices.Contains(q.States, n.State) {
			tools[n.Tool] += n.Count
		}
		if n.State == api.Started {
			b.Started += n.Count
		}
		for i, t := range tabs {
			if slices.Contains(t.states, n.State) && (q.Tool == "" || strings.EqualFold(q.Tool, n.Tool)) {
				b.Tabs[i].Count += n.Count
			}
		}
	}
	for _, t := range b.Tabs {
		if t.Chosen {
			b.List.Total = t.Count
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		b.Tools = append(b.Tools, choice{Value: tool, Title: tool, Count: tools[tool], Chosen: tool == q.Tool})
	}
}

// cards reviews calls side by side, since each may wait for the store. One that was just erased is left out.
func (c *Console) cards(p *page, ids []string) ([]*card, error) {
	cards := make([]*card, len(ids))
	var group errgroup.Group
	for i, id := range ids {
		group.Go(func() error {
			review, err := c.monitor.Review(p.ctx, api.Decision{ID: id})
			if err == nil {
				cards[i] = newCard(review, true)
			} else if errors.Is(err, api.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(cards, func(c *card) bool { return c == nil }), err
}
