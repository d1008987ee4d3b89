package console

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

const (
	patience    = 20 * time.Second // for the monitor, before a page reports an outage
	listedUsers = 2000             // with more, a user's name is typed
)

var templates = template.Must(template.New("").Funcs(wording).ParseFS(files, "pages/*.html"))

// A page is one request, and the frame round its answer.
type page struct {
	ctx   context.Context
	Name  string     // of its template
	Query url.Values // of its address
	Form  url.Values // what was posted
	Scope string

	By      string
	Waiting int // for all users
	Users   []user
	Problem *problem
	Body    any // for the template; nil if it could not be read

	next string // where to go after a post that worked
}

type user struct {
	Name    string
	Waiting int
}

// page returns the handler that has fill read a page, and draws it with any problem above it.
func (c *Console) page(name string, fill func(*page) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		p := &page{ctx: ctx, Name: name, By: c.by, Query: r.URL.Query(), Scope: r.URL.Query().Get("scope")}
		err := r.ParseForm()
		if p.Form = r.PostForm; err != nil {
			err = mistake(http.StatusBadRequest, "The address or the form is malformed, or too long. Nothing was changed.")
		} else if err = fill(p); err == nil && p.next != "" {
			http.Redirect(w, r, c.Path()+p.next, http.StatusSeeOther)
			return
		}
		if !errors.Is(err, api.ErrUnavailable) {
			err = errors.Join(err, c.countWaiting(p))
		}
		p.Problem = explain(err, r.Method == http.MethodPost)
		p.write(w)
	})
}

func (p *page) write(w http.ResponseWriter) {
	name := p.Name
	if p.Body == nil {
		name = "failure"
	}
	var body bytes.Buffer
	if err := templates.ExecuteTemplate(&body, name+".html", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if p.Problem != nil {
		w.WriteHeader(p.Problem.Status)
	}
	_, _ = body.WriteTo(w)
}

func (c *Console) countWaiting(p *page) error {
	counts, err := c.monitor.CountApprovals(p.ctx, api.ApprovalQuery{States: []api.ApprovalState{api.Pending}})
	for _, n := range counts {
		p.Waiting += n.Count
		if i, found := p.findUser(n.Scope); found {
			p.Users[i].Waiting += n.Count
		}
	}
	return err
}

// readUsers lists the users to choose from. A name that is none of theirs is a mistake, and not an empty list.
func (c *Console) readUsers(p *page) error {
	tallies, err := c.monitor.Count(p.ctx, api.Selection{}, []api.Grouping{api.ByScope})
	if err != nil {
		return err
	}
	for _, t := range tallies {
		if t.Scope != "" {
			p.Users = append(p.Users, user{Name: t.Scope})
		}
	}
	slices.SortFunc(p.Users, func(a, b user) int { return strings.Compare(a.Name, b.Name) })
	if _, found := p.findUser(p.Scope); p.Scope != "" && !found {
		return mistake(http.StatusNotFound, "No user is named “%s”. Choose one from the list.", p.Scope)
	}
	return nil
}

func (p *page) findUser(name string) (int, bool) {
	return slices.BinarySearchFunc(p.Users, name, func(u user, name string) int { return strings.Compare(u.Name, name) })
}

// ManyUsers reports whether the users are too many for a menu.
func (p *page) ManyUsers() bool { return len(p.Users) > listedUsers }

// With returns this page's address with some parameters changed, from the start of its list.
func (p *page) With(pairs ...string) string {
	q := maps.Clone(p.Query)
	for _, passing := range []string{"after", "before", "from", "shown", "only"} {
		q.Del(passing)
	}
	return "?" + encode(q, pairs)
}

// link returns the address of a page, with parameters as pairs of name and value.
func link(name string, pairs ...string) string {
	return strings.TrimSuffix("./"+name+"?"+encode(url.Values{}, pairs), "?")
}

func encode(q url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		q.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(q, func(_ string, v []string) bool { return v[0] == "" })
	return q.Encode()
}

// A choice is one of a parameter's values, as a tab or in a menu.
type choice struct {
	Value, Title string
	Count        int
	Chosen       bool
}

// choose marks the choice that a parameter names, and returns its index. The first has no value.
func (p *page) choose(parameter string, choices []choice) (int, error) {
	value := p.Query.Get(parameter)
	i := slices.IndexFunc(choices, func(c choice) bool { return c.Value == value })
	if i < 0 {
		return 0, mistake(http.StatusBadRequest, "The address has %s=%s, which this page does not know.", parameter, strconv.Quote(value))
	}
	choices[i].Chosen = true
	return i, nil
}
