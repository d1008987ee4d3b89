package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

func request(method, target string, form url.Values, header ...string) *http.Request {
	r := httptest.NewRequest(method, target, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return r
}

// answer calls the handler directly, so no host name here is ever looked up.
func answer(c *Console, r *http.Request) (status int, header http.Header, body string) {
	w := httptest.NewRecorder()
	c.ServeHTTP(w, r)
	text, _ := io.ReadAll(w.Body)
	return w.Code, w.Header(), string(text)
}

func TestGuards(t *testing.T) {
	o := newOffice(t)
	held := o.poison("ana", "SINK-77")
	c := New(o, "dana", "ops.example")
	home, approve := "http://127.0.0.1:7411"+c.Path(), url.Values{"id": {held}, "answer": {"approve"}}
	for name, attempt := range map[string]struct {
		r    *http.Request
		want int
	}{
		"no token":           {request("GET", "http://127.0.0.1:7411/", nil), 403},
		"another's token":    {request("POST", "http://127.0.0.1:7411"+New(o, "", "").Path(), approve), 403},
		"half a token":       {request("GET", home[:len(home)-10]+"/", nil), 403},
		"rebound read":       {request("GET", "http://evil.example:7411"+c.Path(), nil), 421},
		"rebound write":      {request("POST", "http://localhost.evil.example"+c.Path(), approve, "Sec-Fetch-Site", "same-origin"), 421},
		"another site":       {request("POST", home, approve, "Sec-Fetch-Site", "cross-site"), 403},
		"another port":       {request("POST", home, approve, "Sec-Fetch-Site", "same-site"), 403},
		"an older browser":   {request("POST", home, approve, "Origin", "http://evil.example"), 403},
		"a sandboxed origin": {request("POST", home, approve, "Origin", "null"), 403},
	} {
		if status, _, body := answer(c, attempt.r); status != attempt.want || strings.Contains(body, "SINK") || strings.Contains(body, c.token) {
			t.Errorf("%s: got %d %q, want %d", name, status, body, attempt.want)
		}
	}
	for _, host := range []string{"127.0.0.1:7411", "localhost:9000", "[::1]:7411", "ops.example"} {
		status, header, body := answer(c, request("GET", "http://"+host+c.Path()+"?"+approve.Encode(), nil))
		if status != 200 || !strings.Contains(body, "SINK-77") {
			t.Errorf("%s: got %d", host, status)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
			!strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "script") {
			t.Errorf("%s: the policy is %q", host, policy)
		}
	}
	if got := o.approval(held).State; got != api.Pending {
		t.Errorf("the call is %s", got)
	}
}

func TestDecisions(t *testing.T) {
	o := newOffice(t)
	held := o.poison("ana", "SINK-77")
	c := New(o, "dana", "")
	for _, step := range []struct {
		form   string
		status int
		state  api.ApprovalState
	}{
		{"", 400, api.Pending},
		{"answer=yes", 400, api.Pending},
		{"answer=remember&subject=+&days=30", 400, api.Pending},
		{"answer=remember&subject=Acme&days=999999999", 400, api.Pending},
		{"answer=approve&padding=" + strings.Repeat("x", maxForm), 400, api.Pending},
		{"answer=remember&subject=Acme&days=30&by=someone", 303, api.Approved},
		{"answer=approve", 409, api.Approved},
	} {
		form, _ := url.ParseQuery(step.form + "&id=" + held)
		status, _, _ := answer(c, request("POST", "http://localhost"+c.Path(), form, "Sec-Fetch-Site", "same-origin"))
		if got := o.approval(held).State; status != step.status || got != step.state {
			t.Errorf("%.60s: got %d and %s, want %d and %s", step.form, status, got, step.status, step.state)
		}
	}
	if by := o.approval(held).By; by != "dana" {
		t.Errorf("decided by %q", by)
	}
	if f := o.fact("SINK-77"); f.Subject != "Acme" || f.Expires.Sub(f.Time) != 30*24*time.Hour {
		t.Errorf("remembered %+v", f)
	}
}

func TestEmptyStoreAndUnknownRecord(t *testing.T) {
	c := New(newOffice(t), "dana", "")
	for query, want := range map[string]int{"": 200, "?scope=nobody&trust=none": 200, "?why=r99": 404} {
		if status, _, body := answer(c, request("GET", "http://localhost"+c.Path()+query, nil)); status != want || !strings.Contains(body, "No call is waiting.") {
			t.Errorf("%q: got %d, want %d", query, status, want)
		}
	}
}
