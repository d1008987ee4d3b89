package console

import (
	"bytes"
	"context"
	_ "embed" // for the template
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/provenance"
)

// How much the page shows. The commands list everything.
const (
	shownApprovals = 25
	shownVerdicts  = 12
	shownMemories  = 12
	countedRecords = 500
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"visible": provenance.Visible,
	"pieces":  pieces,
	"clip":    func(n int, s string) string { return describe.Clip(s, n) },
	"time":    describe.Time,
	"origin":  describe.Origin,
	"fact":    describe.Fact,
	"explained": func(a api.Approval) bool { // a finding already gives the reason
		return slices.ContainsFunc(a.Findings, func(f api.Finding) bool { return strings.Contains(a.Reason, f.Problem) })
	},
}).Parse(pageSource))

// A view is what the page's address selects.
type view struct{ Scope, Why, Trust string }

func viewOf(r *http.Request) view {
	q := r.URL.Query()
	return view{Scope: q.Get("scope"), Why: q.Get("why"), Trust: q.Get("trust")}
}

// link returns the view's query with one parameter changed.
func (v view) link(key, value string) string {
	q := url.Values{"scope": {v.Scope}, "why": {v.Why}, "trust": {v.Trust}}
	q.Set(key, value)
	for k := range q {
		if q.Get(k) == "" {
			q.Del(k)
		}
	}
	return "?" + q.Encode()
}

type page struct {
	view
	By       string
	Problem  error
	Decided  []api.Approval // the one that was just answered
	Waiting  int
	Inbox    []api.Approval
	Verdicts []api.Entry
	Lineage  *picture
	Counted  int
	Levels   []level
	Memories []api.Memory
}

// A level is one trust's share of the newest memories.
type level struct {
	Name     string
	Count    int
	From, To int // on a bar as long as page.Counted
}

func (l level) Width() int { return l.To - l.From }

// Link is link, for the template.
func (p *page) Link(key, value string) string { return p.link(key, value) }

// show draws all that can be read, with any problem above it.
func (c *Console) show(w http.ResponseWriter, r *http.Request, problem error) {
	ctx, m := r.Context(), c.monitor
	p := &page{view: viewOf(r), By: c.by}
	p.Problem = errors.Join(problem, p.readInbox(ctx, m, r.URL.Query().Get("decided")),
		p.readVerdicts(ctx, m), p.readLineage(ctx, m), p.readMemories(ctx, m))
	var body bytes.Buffer
	if err := pageTemplate.Execute(&body, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(statusOf(p.Problem))
	_, _ = body.WriteTo(w)
}

func (p *page) readInbox(ctx context.Context, m api.Monitor, decided string) error {
	pending, err := m.Approvals(ctx, api.ApprovalQuery{Scope: p.Scope, States: []api.ApprovalState{api.Pending}})
	p.Waiting, p.Inbox = len(pending), pending[:min(len(pending), shownApprovals)]
	if err == nil && decided != "" {
		p.Decided, err = m.Approvals(ctx, api.ApprovalQuery{ID: decided})
	}
	return err
}

func (p *page) readVerdicts(ctx context.Context, m api.Monitor) (err error) {
	p.Verdicts, err = m.Log(ctx, api.LogQuery{Scope: p.Scope, Kinds: []string{"verdict"}, Newest: true, Limit: shownVerdicts})
	return err
}

// readLineage draws the chosen record, or else the verdict that most needs a look.
func (p *page) readLineage(ctx context.Context, m api.Monitor) error {
	id := p.Why
	switch {
	case id != "":
	case len(p.Inbox) > 0:
		id = p.Inbox[0].Verdict
	case len(p.Verdicts) > 0:
		id = p.Verdicts[0].ID
	default:
		return nil
	}
	entries, err := m.Why(ctx, id)
	if len(entries) > 0 {
		p.Lineage = draw(entries)
	}
	return err
}

func (p *page) readMemories(ctx context.Context, m api.Monitor) error {
	entries, err := m.Log(ctx, api.LogQuery{Scope: p.Scope, Kinds: []string{"memory"}, Newest: true, Limit: countedRecords})
	if err != nil {
		return err
	}
	var ids []string
	for _, e := range entries {
		if e.Memory != "" {
			ids = append(ids, e.Memory)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	// The listing has the trust that a reader gets, which is lower for a rewritten or revoked point.
	memories, err := m.Memories(ctx, api.Listing{Scope: p.Scope, IDs: ids, Retired: true})
	counts := map[provenance.Trust]int{}
	for _, memory := range slices.Backward(memories) {
		counts[memory.Label.Trust]++
		if len(p.Memories) < shownMemories && (p.Trust == "" || p.Trust == memory.Label.Trust.String()) {
			p.Memories = append(p.Memories, memory)
		}
	}
	for t := provenance.Unknown; t <= provenance.System; t++ {
		if n := counts[t]; n > 0 {
			p.Levels = append(p.Levels, level{Name: t.String(), Count: n, From: p.Counted, To: p.Counted + n})
			p.Counted += n
		}
	}
	return err
}
