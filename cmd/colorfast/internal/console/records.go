package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// find reads a page of the selected records.
func (c *Console) find(p *page, s api.Selection, total int) (list[api.Entry], error) {
	l, err := readList(p, func(e api.Entry) string { return e.ID }, func(after string, reverse bool, limit int) ([]api.Entry, error) {
		s.After, s.Reverse, s.Limit = after, reverse, limit
		return c.monitor.Find(p.ctx, s)
	})
	l.Total = total
	return l, err
}

type memoryPage struct {
	Kinds, Trusts []choice
	List          list[api.Entry]
}

// memory searches memories, notes and facts.
func (c *Console) memory(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	kinds := []string{"memory", "note", "fact"}
	body := &memoryPage{
		Kinds:  []choice{{Title: "Memories"}, {Value: "note", Title: "Notes"}, {Value: "fact", Title: "Facts"}},
		Trusts: []choice{{Title: "any trust"}},
	}
	for t := provenance.Unknown; t <= provenance.System; t++ {
		body.Trusts = append(body.Trusts, choice{Value: t.String(), Title: t.String()})
	}
	kind, err1 := p.choose("kind", body.Kinds)
	trust, err2 := p.choose("trust", body.Trusts)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	s := api.Selection{
		Kinds: kinds, Scope: p.Scope, Source: strings.TrimSpace(p.Query.Get("source")), Words: p.Query.Get("q"), Current: p.Query.Get("all") == "",
	}
	p.Body = body // so that the search stays as typed, whatever happens
	tallies, err := c.monitor.Count(p.ctx, s, []api.Grouping{api.ByKind, api.ByTrust})
	if err != nil {
		return err
	}
	for _, t := range tallies {
		for i, level := range body.Trusts {
			if level.Value != "" && level.Value != t.Trust {
				continue
			}
			if t.Kind == kinds[kind] {
				body.Trusts[i].Count += t.Count
			}
			if level.Chosen {
				body.Kinds[slices.Index(kinds, t.Kind)].Count += t.Count
			}
		}
	}
	if s.Kinds = kinds[kind : kind+1]; trust > 0 {
		s.Trust = []provenance.Trust{provenance.Trust(trust - 1)}
	}
	body.List, err = c.find(p, s, body.Kinds[kind].Count)
	return err
}

type verdictsPage struct {
	Outcomes []choice
	List     list[api.Entry]
}

// verdicts lists the calls that were judged.
func (c *Console) verdicts(p *page) error {
	if err := c.readUsers(p); err != nil {
		return err
	}
	body := &verdictsPage{Outcomes: []choice{
		{Title: "All"}, {Value: string(gate.Ask), Title: "Held"}, {Value: string(gate.Deny), Title: "Denied"}, {Value: string(gate.Allow), Title: "Allowed"},
	}}
	chosen, err := p.choose("verdict", body.Outcomes)
	if err != nil {
		return err
	}
	p.Body = body
	s := api.Selection{Kinds: []string{"verdict"}, Scope: p.Scope, Tool: strings.TrimSpace(p.Query.Get("tool")), Cause: p.Query.Get("cause")}
	if s.Since, err = p.moment("since"); err != nil {
		return err
	}
	if s.Until, err = p.moment("until"); err != nil {
		return err
	} else if !s.Until.IsZero() {
		s.Until = s.Until.AddDate(0, 0, 1)
	}
	tallies, err := c.monitor.Count(p.ctx, s, []api.Grouping{api.ByOutcome})
	if err != nil {
		return err
	}
	for _, t := range tallies {
		for i, o := range body.Outcomes {
			if o.Value == "" || o.Value == string(t.Outcome) {
				body.Outcomes[i].Count += t.Count
			}
		}
	}
	s.Outcome = gate.Outcome(body.Outcomes[chosen].Value)
	body.List, err = c.find(p, s, body.Outcomes[chosen].Count)
	return err
}

// moment reads a parameter from a browser's field for a date, or a date and time, in the console's zone.
func (p *page) moment(parameter string) (time.Time, error) {
	text, layout := p.Query.Get(parameter), time.DateOnly
	if text == "" {
		return time.Time{}, nil
	} else if strings.Contains(text, "T") {
		layout = "2006-01-02T15:04"
	}
	t, err := time.ParseInLocation(layout, text, time.Local)
	if err != nil {
		return t, mistake(http.StatusBadRequest, "“%s” is no date. Write one as 2027-01-31.", text)
	}
	return t, nil
}
