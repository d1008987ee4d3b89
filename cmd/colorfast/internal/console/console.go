// Package console serves the operator's web page. The page is made on the
// server and runs no script.
package console

import (
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for the page and its style sheet
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

const (
	securityPolicy = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxForm        = 16 << 10
	maxDays        = 36500
)

//go:embed style.css
var styleSheet []byte

// A Console is the page's handler.
type Console struct {
	monitor api.Monitor
	by      string
	host    string
	token   string
	routes  http.Handler
}

// New returns a console whose decisions are made in the name of by. It answers
// to localhost, to any IP address, and to host.
func New(m api.Monitor, by, host string) *Console {
	c := &Console{monitor: m, by: by, host: host, token: rand.Text()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+c.Path()+"{$}", func(w http.ResponseWriter, r *http.Request) { c.show(w, r, nil) })
	mux.HandleFunc("POST "+c.Path()+"{$}", c.decide)
	mux.HandleFunc("GET "+c.Path()+"style.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = w.Write(styleSheet)
	})
	c.routes = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxForm))
	return c
}

// Path is the page's path, which holds the token. A cookie would not do: the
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

func (c *Console) decide(w http.ResponseWriter, r *http.Request) {
	d, err := c.decision(r)
	if err == nil {
		_, err = c.monitor.Decide(r.Context(), d)
	}
	if err != nil {
		c.show(w, r, err)
		return
	}
	http.Redirect(w, r, c.Path()+viewOf(r).link("decided", d.ID), http.StatusSeeOther)
}

func (c *Console) decision(r *http.Request) (api.Decision, error) {
	if err := r.ParseForm(); err != nil {
		return api.Decision{}, fmt.Errorf("%w: %w", api.ErrInvalid, err)
	}
	d := api.Decision{ID: r.PostForm.Get("id"), By: c.by}
	switch r.PostForm.Get("answer") {
	case "decline":
	case "approve":
		d.Approve = true
	case "remember":
		d.Approve, d.Remember = true, strings.TrimSpace(r.PostForm.Get("subject"))
		days, err := strconv.Atoi(r.PostForm.Get("days"))
		if d.Remember == "" || err != nil || days < 1 || days > maxDays {
			return d, fmt.Errorf("%w: to remember a call, give a subject and from 1 to %d days", api.ErrInvalid, maxDays)
		}
		d.For = time.Duration(days) * 24 * time.Hour
	default:
		return d, fmt.Errorf("%w: the answer must be approve, remember or decline", api.ErrInvalid)
	}
	return d, nil
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, api.ErrInvalid), errors.Is(err, api.ErrTooLarge):
		return http.StatusBadRequest
	case errors.Is(err, api.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, api.ErrNotUsable):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
