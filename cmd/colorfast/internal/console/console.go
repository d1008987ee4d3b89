// Package console serves the operator's web pages. They are made on the server and
// work without script; the one script keeps the queue current and decides in place.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
)

const (
	securityPolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxForm = 16 << 10
)

//go:embed static pages
var files embed.FS

// A Console is the pages' handler.
type Console struct {
	monitor api.Monitor
	by      string
	host    string
	token   string
	routes  http.Handler

	revoking sync.Mutex
}

// New returns a console whose decisions are made in the name of by. It answers
// to localhost, to any IP address, and to host.
func New(m api.Monitor, by, host string) *Console {
	c := &Console{monitor: m, by: by, host: host, token: rand.Text()}
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.Handle("GET /{$}", c.page("queue", c.queue))
	mux.Handle("GET /call", c.page("call", c.call))
	mux.Handle("POST /call", c.page("call", c.decide))
	mux.Handle("GET /record", c.page("record", c.record))
	mux.Handle("GET /memory", c.page("memory", c.memory))
	mux.Handle("GET /verdicts", c.page("verdicts", c.verdicts))
	mux.Handle("GET /sources", c.page("sources", c.sources))
	mux.Handle("GET /source", c.page("source", c.source))
	mux.Handle("POST /source", c.page("source", c.revoke))
	mux.Handle("POST /lift", c.page("source", c.lift))
	mux.Handle("GET /overview", c.page("overview", c.overview))
	mux.Handle("GET /", c.page("queue", func(*page) error { return mistake(http.StatusNotFound, "There is no such page.") }))
	c.routes = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(http.StripPrefix("/"+c.token, mux), maxForm))
	return c
}

// Warm has the monitor build its indexes, so that no page has to wait for them.
func (c *Console) Warm(ctx context.Context) error {
	_, holds := c.monitor.Approvals(ctx, api.ApprovalQuery{Order: api.OrderRisk, Limit: 1})
	_, records := c.monitor.Count(ctx, api.Selection{Words: c.token}, nil) // a search that finds nothing reads every text
	return errors.Join(holds, records)
}

// Path is the first page's path, which holds the token. A cookie would not do: the
// browser would send it to every other port of this host too.
func (c *Console) Path() string { return "/" + c.token + "/" }

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", securityPolicy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !c.answersTo(r.Host):
		http.Error(w, "The console does not answer to this host name. Open the link that 'colorfast console' printed.", http.StatusMisdirectedRequest)
	case subtle.ConstantTimeCompare([]byte(token), []byte(c.token)) != 1:
		http.Error(w, "The token is missing or wrong. Open the link that 'colorfast console' printed; it changes at each start.", http.StatusForbidden)
	case !strings.HasPrefix(r.URL.Path, c.Path()): // every link is relative
		http.Redirect(w, r, c.Path(), http.StatusSeeOther)
	default:
		c.routes.ServeHTTP(w, r)
	}
}

// answersTo stops DNS rebinding, which needs a name that an outsider controls.
func (c *Console) answersTo(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") || (host != "" && strings.EqualFold(host, c.host))
}
