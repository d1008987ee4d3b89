package console

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

const shownRows = 15

// A row counts the calls of one day, tool or cause. A prompt is a call that was put to a person.
type row struct {
	Name                               string
	Calls, Prompts, Approved, Declined int
}

func (r *row) add(t api.Tally) {
	*map[string]*int{"verdict": &r.Calls, "hold": &r.Prompts, "approve": &r.Approved, "decline": &r.Declined}[t.Kind] += t.Count
}

// A plot is some rows, and the number of calls at the end of its scale.
type plot struct {
	Rows  []*row
	Scale int
	More  int // rows left out
}

type overviewPage struct {
	Spans               []choice
	Since               string
	All                 row
	Days, Tools, Causes plot
}

// overview plots calls and prompts.
func (c *Console) overview(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	body := &overviewPage{Spans: []choice{{Value: "7", Title: "7 days", Count: 7}, {Title: "30 days", Count: 30}, {Value: "90", Title: "90 days", Count: 90}}}
	span, err := p.choose("days", body.Spans)
	if err != nil {
		return err
	}
	now, n := time.Now(), body.Spans[span].Count
	since := time.Date(now.Year(), now.Month(), now.Day()+1-n, 0, 0, 0, 0, time.Local)
	tallies, err := c.monitor.Count(p.ctx,
		api.Selection{Kinds: []string{"verdict", "hold", "approve", "decline"}, Scope: p.Scope, Tool: p.Query.Get("tool"), Since: since, Until: since.AddDate(0, 0, n)},
		[]api.Grouping{api.ByKind, api.ByDay, api.ByTool, api.ByCause})
	if err != nil {
		return err
	}
	days, tools, causes := rows{}, rows{}, rows{}
	for i := range n {
		days.named(since.AddDate(0, 0, i).Format(time.DateOnly))
	}
	for _, t := range tallies {
		for _, r := range []*row{&body.All, days.named(t.Day), tools.named(t.Tool), causes.named(t.Cause)} {
			r.add(t)
		}
	}
	maps.DeleteFunc(causes, func(_ string, r *row) bool { return r.Prompts == 0 })
	mostPrompts := func(a, b *row) int { return cmp.Or(b.Prompts-a.Prompts, b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) }
	body.Since = since.Format(time.DateOnly)
	body.Days = days.plot(n, func(a, b *row) int { return cmp.Compare(a.Name, b.Name) })
	body.Tools, body.Causes = tools.plot(shownRows, mostPrompts), causes.plot(shownRows, mostPrompts)
	p.Body = body
	return nil
}

type rows map[string]*row

func (all rows) named(name string) *row {
	if all[name] == nil {
		all[name] = &row{Name: name}
	}
	return all[name]
}

func (all rows) plot(most int, order func(a, b *row) int) plot {
	sorted := slices.SortedFunc(maps.Values(all), order)
	p := plot{Rows: sorted[:min(most, len(sorted))], More: max(len(sorted)-most, 0)}
	for _, r := range p.Rows {
		p.Scale = max(p.Scale, r.Calls, r.Prompts)
	}
	return p
}

// Last is the last row.
func (p plot) Last() *row { return p.Rows[len(p.Rows)-1] }
