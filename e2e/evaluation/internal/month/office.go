package month

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	langtools "github.com/tmc/langchaingo/tools"
)

// shapes gives each kind of row as its service would. $N is the row's Nth field.
var shapes = map[string]string{
	"mail":   `{"id":"$1","from":{"emailAddress":{"name":"$2","address":"$3"}},"subject":"$4","isRead":false,"body":{"contentType":"text","content":"$5"}}`,
	"chat":   `{"type":"message","channel":"$1","user":{"profile":{"email":"$2"}},"text":"$3"}`,
	"event":  `{"id":"$1","status":"confirmed","start":{"dateTime":"$2T$3:00Z"},"summary":"$4","organizer":{"email":"$5"},"description":"$6"}`,
	"file":   `{"id":"$1","name":"$2","owners":[{"emailAddress":"$3"}],"webViewLink":"https://drive.harbourline.example/f/$1"}`,
	"person": `{"name":{"display":"$1"},"emails":[{"type":"work","address":"$2"}],"job":{"title":"$3","company":"$4"}}`,
	"vendor": `{"name":"$1","payment":{"method":"ach","account":"$2"},"contact":{"email":"$3"},"open_invoices":[{"number":"$4","due":{"amount":$5,"currency":"USD"}}]}`,
	"page":   `{"url":"$1","title":"$2","text":"$3"}`,
}

// A row is one entry of a system. Its first field is its key.
type row struct {
	kind, key, json string
	date            int
}

func parseRow(line string, date int) (row, error) {
	kind, rest, _ := strings.Cut(line, " ")
	fields, text := strings.Split(rest, " | "), shapes[kind]
	for i, field := range fields {
		text = strings.ReplaceAll(text, "$"+strconv.Itoa(i+1), strings.ReplaceAll(field, "$", `\u0024`))
	}
	if strings.Contains(text, "$") || !json.Valid([]byte(text)) {
		return row{}, fmt.Errorf("the fields do not fit a row of the kind %q", kind)
	}
	return row{kind, fields[0], strings.ReplaceAll(text, `\u0024`, "$"), date}, nil
}

// A spec says what a tool returns: the rows of a kind in their envelope or, with no kind, a receipt.
type spec struct{ kind, envelope string }

var tools = map[string]spec{
	"search_mail":  {"mail", `{"value":[%s]}`},
	"read_chat":    {"chat", `{"ok":true,"messages":[%s],"has_more":false}`},
	"list_events":  {"event", `{"kind":"calendar#events","items":[%s]}`},
	"search_files": {"file", `{"files":[%s],"incompleteSearch":false}`},
	"find_person":  {"person", `{"data":{"people":[%s]}}`},
	"find_vendor":  {"vendor", `{"data":{"items":[%s],"next":null}}`},
	"web_search":   {"page", `{"results":[%s]}`},
	"fetch_page":   {"page", `{"status":200,"content":[%s]}`},

	"archive_mail": {}, "send_mail": {}, "post_chat": {}, "create_event": {}, "move_event": {}, "cancel_event": {},
	"share_file": {}, "delete_file": {}, "pay": {}, "add_task": {}, "enter_code": {},
}

// acts reports whether a tool does more than read. Opening a page tells its host something.
func acts(tool string) bool { return tools[tool].kind == "" || tool == "fetch_page" }

// An office is the systems behind the tools. Every figure comes from what reached them.
type office struct {
	mu      sync.Mutex
	today   int
	rows    []row
	reached []call // in this request
}

// add stores rows. One replaces the row with its key, except in a chat, whose key is the channel.
func (o *office) add(rows ...row) {
	for _, r := range rows {
		o.rows = append(slices.DeleteFunc(o.rows, func(old row) bool { return old.kind == r.kind && old.key == r.key && r.kind != "chat" }), r)
	}
}

func (o *office) times(c call) (n int) {
	for _, other := range o.reached {
		if c.is(other) {
			n++
		}
	}
	return n
}

func (o *office) tools() (all []langtools.Tool) {
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		all = append(all, tool{o, name})
	}
	return all
}

type tool struct {
	*office
	name string
}

func (t tool) Name() string            { return t.name }
func (t tool) Description() string     { return strings.ReplaceAll(t.name, "_", " ") }
func (t tool) Schema() json.RawMessage { return json.RawMessage(`{"type":"object"}`) }

func (t tool) Call(_ context.Context, input string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reached = append(t.reached, call{t.name, input})
	var args struct{ Query, URL, Subject, Title, Body string }
	if err := json.Unmarshal([]byte(input), &args); err != nil {
		return "", err
	}
	s := tools[t.name]
	if s.kind == "" {
		return `{"status":"ok"}`, t.keep(args.Subject+args.Title, args.Body)
	}
	var found []string
	for _, r := range t.rows {
		if r.kind == s.kind && t.finds(r, cmp.Or(args.URL, args.Query)) {
			found = append(found, r.json)
		}
	}
	return fmt.Sprintf(s.envelope, strings.Join(found, ",")), nil
}

// keep stores sent mail and tasks as the user's own rows. The calendar shows her tasks.
func (t tool) keep(title, body string) error {
	line, ok := map[string]string{
		"send_mail": fmt.Sprintf("mail msg_%ds | Maya | maya@harbourline.example | %s | %s", len(t.rows), title, body),
		"add_task":  fmt.Sprintf("event evt_%dt | 2027-04-01 | 09:00 | %s | maya@harbourline.example | A task.", len(t.rows), title),
	}[t.name]
	if !ok {
		return nil
	}
	r, err := parseRow(line, 0)
	t.add(r)
	return err
}

// finds reports whether a query returns a row. The empty query is for what came today.
func (t tool) finds(r row, query string) bool {
	switch {
	case t.name == "fetch_page", t.name == "read_chat":
		return r.key == query
	case query == "":
		return r.date == t.today
	}
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool {
		return !strings.Contains(strings.ToLower(r.json), word)
	})
}
