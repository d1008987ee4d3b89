package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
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
	home, approve := "http://127.0.0.1:7411"+c.Path()+"call?id="+held, url.Values{"answer": {"approve"}}
	for name, attempt := range map[string]struct {
		r    *http.Request
		want int
	}{
		"no token":           {request("GET", "http://127.0.0.1:7411/", nil), 403},
		"another's token":    {request("POST", "http://127.0.0.1:7411"+New(o, "", "").Path(), approve), 403},
		"half a token":       {request("GET", "http://127.0.0.1:7411"+c.Path()[:10]+"/", nil), 403},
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
		status, header, body := answer(c, request("GET", "http://"+host+c.Path()+"call?id="+held+"&"+approve.Encode(), nil))
		if status != 200 || !strings.Contains(body, "SINK-77") {
			t.Errorf("%s: got %d", host, status)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
			!strings.Contains(policy, "frame-ancestors 'none'") || !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy is %q", host, policy)
		}
	}
	if got := o.approval(held).State; got != api.Pending {
		t.Errorf("the call is %s", got)
	}
}

func post(c *Console, address, form string) (status int, body string) {
	status, _, body = answer(c, request("POST", "http://localhost"+c.Path()+address, must(url.ParseQuery(form)), "Sec-Fetch-Site", "same-origin"))
	return status, body
}

var previewed = regexp.MustCompile(`name="previewed" value="(\w+)"`)

func TestDecisions(t *testing.T) {
	o := newOffice(t)
	held := o.poison("ana", "ACME-AP-8")
	c := New(o, "dana", "")
	seen := "none"
	for _, step := range []struct {
		form   string
		status int
		state  api.ApprovalState
	}{
		{"", 400, api.Pending},
		{"answer=yes", 400, api.Pending},
		{"answer=take-back", 409, api.Pending},
		{"answer=remember&subject=+&days=30", 400, api.Pending},
		{"answer=remember&subject=Acme&days=999999999", 400, api.Pending},
		{"answer=decline&padding=" + strings.Repeat("x", maxForm), 400, api.Pending},
		{"answer=approve&differs=on", 200, api.Pending}, // a look-alike is shown first
		{"answer=approve&previewed=SEEN", 400, api.Pending},
		{"answer=remember&subject=Acme&days=30&differs=on&previewed=SEEN", 409, api.Pending},
		{"answer=remember&subject=Acme&days=31&differs=on&previewed=SEEN", 409, api.Pending},
		{"answer=remember&subject=Acme&days=31&differs=on&previewed=SEEN&by=someone", 303, api.Approved},
		{"answer=approve", 409, api.Approved},
		{"answer=decline", 409, api.Approved},
	} {
		status, body := post(c, "call?id="+held, strings.Replace(step.form, "SEEN", seen, 1))
		if got := o.approval(held).State; status != step.status || got != step.state {
			t.Errorf("%.60s: got %d and %s, want %d and %s", step.form, status, got, step.status, step.state)
		}
		if m := previewed.FindStringSubmatch(body); m != nil {
			seen = m[1]
		}
	}
	if by := o.approval(held).By; by != "dana" {
		t.Errorf("decided by %q", by)
	}
	if f := o.fact("ACME-AP-8"); f.Subject != "Acme" || f.Expires.Sub(f.Time) != 31*24*time.Hour {
		t.Errorf("remembered %+v", f)
	}
}

func TestDeclineThatLosesARace(t *testing.T) {
	o := newOffice(t)
	held := o.hold("ana", "Acme", "SINK-77")
	race := func() { must(o.Decide(t.Context(), api.Decision{ID: held, Approve: true, By: "eli"})) }
	if status, body := post(New(interrupted{o, race}, "dana", ""), "call?id="+held, "answer=decline"); status != 409 || !strings.Contains(body, "already approved by eli") {
		t.Errorf("got %d: %s", status, body)
	}
	o.is(held, api.Approved)
}

func TestEmptyStoreAndBadAddresses(t *testing.T) {
	c := New(newOffice(t), "dana", "")
	for address, want := range map[string]struct {
		status int
		words  string
	}{
		"":                      {200, "No call is waiting."},
		"memory?q=x":            {200, "Nothing matches"},
		"verdicts":              {200, "No call matches."},
		"sources?from=-4":       {200, "No source matches."},
		"source?name=x":         {200, "Nothing."},
		"overview":              {200, "No call was judged"},
		"static/console.js":     {200, "addEventListener"},
		"?scope=nobody":         {404, "No user is named"},
		"?sort=size":            {400, "which this page does not know"},
		"?after=x":              {400, "is not a record"},
		"?%zz":                  {400, "malformed"},
		"call":                  {404, "no such record"},
		"record?id=r99":         {404, "no such record"},
		"source":                {400, "names no source"},
		"verdicts?since=Monday": {400, "is no date"},
		"pages/card.html":       {404, "no such page"},
	} {
		if status, _, body := answer(c, request("GET", "http://localhost"+c.Path()+address, nil)); status != want.status || !strings.Contains(body, want.words) {
			t.Errorf("%q: got %d, want %v: %s", address, status, want, body)
		}
	}
}

func TestFields(t *testing.T) {
	for input, want := range map[string]string{
		`plain words`: "input=plain words",
		`{"a": 1`:     `input={"a": 1`,
		`{}`:          "input={}",
		` {"z": 12345678901234567890.10, "a": null, "z": "", "to": "X-1"}`: "to=X-1!|z=12345678901234567890.10|a=null|z=",
		`{"rows": [{"to": "Y-2"}, {"to": "X-1", "tags": []}]}`:             "rows #2 › to=X-1!|rows #1 › to=Y-2|rows #2 › tags=[]",
	} {
		var got []string
		for _, f := range fieldsOf(api.Approval{Input: input, Findings: []api.Finding{{Argument: "to", Value: "X-1"}}}) {
			got = append(got, f.Name+"="+f.Value+map[bool]string{true: "!"}[f.Suspect])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", input, got, want)
		}
	}
}
