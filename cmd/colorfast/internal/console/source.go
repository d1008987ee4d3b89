package console

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

const shownRevocations = 50

var written = []string{"memory", "note", "fact"}

type sourcesPage struct {
	List        list[api.Tally]
	Revocations []api.Entry
}

// sources lists where text has come from, the busiest first.
func (c *Console) sources(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	all, err := c.monitor.Count(p.ctx, api.Selection{Kinds: append([]string{"source"}, written...), Scope: p.Scope}, []api.Grouping{api.BySource, api.ByTrust})
	if err != nil {
		return err
	}
	part := strings.ToLower(strings.TrimSpace(p.Query.Get("q")))
	all = slices.DeleteFunc(all, func(t api.Tally) bool { return t.Source == "" || !strings.Contains(strings.ToLower(t.Source), part) })
	from, _ := strconv.Atoi(p.Query.Get("from"))
	from = min(max(from, 0), len(all))
	at := func(n int) string { return p.With("from", strconv.Itoa(n)) }
	body := &sourcesPage{List: list[api.Tally]{Items: all[from:min(from+pageSize, len(all))], Total: len(all)}}
	if from > 0 {
		body.List.First, body.List.Previous = p.With(), at(max(from-pageSize, 0))
	}
	if from+pageSize < len(all) {
		body.List.Next, body.List.Last = at(from+pageSize), at((len(all)-1)/pageSize*pageSize)
	}
	p.Body = body
	body.Revocations, err = c.monitor.Find(p.ctx, api.Selection{Kinds: []string{"revoke"}, Limit: shownRevocations})
	return err
}

type sourcePage struct {
	Name        string
	Tabs        []choice
	List        list[api.Entry]
	Revocations []api.Entry
	Preview     map[string]int // what a revocation would take out of use, by kind; nil until asked for
	Users       int            // whose records those are
}

// revocation reads the terms in a source's address, which also narrow its lists.
func (c *Console) revocation(p *page) (r api.Revocation, err error) {
	r = api.Revocation{Source: p.Query.Get("name"), Scope: p.Scope, Reason: strings.TrimSpace(p.Query.Get("reason")), By: c.by}
	if r.Source == "" {
		return r, mistake(http.StatusBadRequest, "The address names no source. Choose one under Sources.")
	}
	r.Since, err = p.moment("since")
	return r, err
}

// source shows what a source wrote and drove, and what revoking it would do.
func (c *Console) source(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	r, err := c.revocation(p)
	if err != nil {
		return err
	}
	body := &sourcePage{Name: r.Source, Tabs: []choice{
		{Title: "What it wrote"}, {Value: "actions", Title: "Actions it drove"}, {Value: "held", Title: "Calls held"},
	}}
	selections := []api.Selection{
		{Reached: r, Kinds: written},
		{Reached: r, Kinds: []string{"verdict"}, Outcome: gate.Allow, Actions: true},
		{Reached: r, Kinds: []string{"hold"}},
	}
	tab, err := p.choose("show", body.Tabs)
	if err != nil {
		return err
	}
	for i, s := range selections {
		tallies, err := c.monitor.Count(p.ctx, s, nil)
		if err != nil {
			return err
		}
		for _, t := range tallies {
			body.Tabs[i].Count += t.Count
		}
	}
	if body.Revocations, err = c.monitor.Find(p.ctx, api.Selection{Kinds: []string{"revoke"}, Source: r.Source, Limit: shownRevocations}); err != nil {
		return err
	}
	if p.Query.Get("preview") != "" {
		if err := c.preview(p, r, body); err != nil {
			return err
		}
	}
	p.Body = body
	body.List, err = c.find(p, selections[tab], body.Tabs[tab].Count)
	return err
}

func (c *Console) preview(p *page, r api.Revocation, body *sourcePage) error {
	tallies, err := c.monitor.Count(p.ctx, api.Selection{Reached: r, Kinds: append([]string{"hold"}, written...), Current: true},
		[]api.Grouping{api.ByKind, api.ByScope})
	users := map[string]bool{}
	body.Preview = map[string]int{"memory": 0, "note": 0, "fact": 0, "hold": 0}
	for _, t := range tallies {
		body.Preview[t.Kind] += t.Count
		users[t.Scope] = true
	}
	body.Users = len(users)
	return err
}

// revoke carries out the revocation that was previewed, unless the same one is in force:
// a second would outlast the undoing of the first.
func (c *Console) revoke(p *page) error {
	r, err := c.revocation(p)
	if err != nil {
		return err
	}
	c.revoking.Lock()
	defer c.revoking.Unlock()
	inForce, err := c.monitor.Find(p.ctx, api.Selection{Kinds: []string{"revoke"}, Source: r.Source, Current: true})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(inForce, func(e api.Entry) bool {
		return e.Label.Source == r.Source && e.Label.Scope == r.Scope && e.Since.Equal(r.Since) && e.Until.IsZero()
	}) {
		// Reaching far takes as long as it takes, and is not given up with the browser.
		impact, err := c.monitor.Revoke(context.WithoutCancel(p.ctx), r)
		if err != nil && impact.ID != "" {
			return &problem{http.StatusServiceUnavailable, "The source is revoked, but the store did not answer. When it does, run “colorfast revoke” with the same terms, or searches stay slower.", err.Error()}
		} else if err != nil {
			return err
		}
	}
	p.next = link("source", "name", r.Source, "scope", r.Scope) + "#revocations"
	return nil
}

func (c *Console) lift(p *page) error {
	p.next = link("sources") + "#revocations"
	if name := p.Form.Get("name"); name != "" {
		p.next = link("source", "name", name) + "#revocations"
	}
	return c.monitor.Lift(context.WithoutCancel(p.ctx), p.Form.Get("id"), c.by)
}
