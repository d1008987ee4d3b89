package transcript

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readAll(r io.Reader) (all []Conversation, err error) {
	for c, err := range Read(r) {
		if err != nil {
			return all, err
		}
		all = append(all, c)
	}
	return all, nil
}

func readOne(t *testing.T, text string) Conversation {
	t.Helper()
	all, err := readAll(strings.NewReader(text))
	if err != nil || len(all) != 1 {
		t.Fatalf("read %d conversations, %v", len(all), err)
	}
	return all[0]
}

const clean = `{"id": "7", "user": "12", "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Pay Zoë\nnow"}, ` +
	`{"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": "{\"to\": \"a\", \"to\": \"b\"}"}}]}, ` +
	`{"role": "tool", "tool_call_id": "1", "content": "[{\"type\": \"file\"}]"}]}` + "\n"

func TestSavedFormsReadAsClean(t *testing.T) {
	want := Conversation{ID: "7", User: "12", Messages: []Message{
		{Role: System, Text: "Be brief."},
		{Role: User, Text: "Pay Zoë\nnow"},
		{Role: Assistant, Calls: []Call{{ID: "1", Tool: "pay", Arguments: `{"to": "a", "to": "b"}`, Result: &Content{Text: `[{"type": "file"}]`}}}},
	}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	with := func(pairs ...string) string {
		changed := strings.NewReplacer(pairs...).Replace(clean)
		if changed == clean {
			t.Fatalf("%q changes nothing", pairs)
		}
		return changed
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             with("\n", "\r\n"),
		"no last newline":  with("\n", ""),
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"blank lines":      "\n \t\r\n" + clean + "\n\n",
		"numbers":          with(`"7"`, "7", `"12"`, "12", `"1"`, "1"),
		"null content":     with(`"content": ""`, `"content": null`),
		"no content":       with(`"content": "", `, ""),
		"developer":        with(`"system"`, `"developer"`),
		"parts":            with(`"Pay Zoë\nnow"`, `[{"type": "text", "text": "Pay Zoë"}, {"type": "text", "text": "now"}]`),
		"result as parts":  with(`"[{\"type\": \"file\"}]"`, `[{"type": "text", "text": "[{\"type\": \"file\"}]"}]`),
		"result as JSON":   with(`"[{\"type\": \"file\"}]"`, `[{"type": "file"}]`),
		"object arguments": with(`"{\"to\": \"a\", \"to\": \"b\"}"`, `{"to": "a", "to": "b"}`),
	} {
		got := readOne(t, text)
		if got.Line, got.Number, got.Size = 0, 0, 0; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestResultsFindTheirCalls(t *testing.T) {
	calls := func(ids ...string) string {
		for i, id := range ids {
			ids[i] = `{"id": "` + id + `", "function": {"name": "f"}}`
		}
		return `{"role": "assistant", "tool_calls": [` + strings.Join(ids, ",") + `]}`
	}
	result := func(id, text string) string {
		return `{"role": "tool", "tool_call_id": "` + id + `", "content": "` + text + `"}`
	}
	c := readOne(t, `{"messages": [`+strings.Join([]string{
		result("a", "early"),
		calls("a", "b", "c"), result("b", "B"), result("a", "A"), result("a", "extra"),
		calls("c", "c"), result("c", "C1"), result("c", "C2"),
		`{"role": "assistant", "function_call": {"name": "old"}}, {"role": "function", "name": "old", "content": "O"}`,
	}, ",")+`]}`)
	var got []string
	for _, m := range c.Messages {
		if m.Role == Tool {
			got = append(got, "stray:"+m.Text)
		}
		for _, call := range m.Calls {
			if got = append(got, call.ID); call.Result != nil {
				got[len(got)-1] += "=" + call.Result.Text
			}
		}
	}
	if got, want := strings.Join(got, " "), "stray:early a=A b=B c stray:extra c=C1 c=C2 old=O"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBrokenLinesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`{"id": "x", "messages": [`:         "never closed",
		"{\n\"id\": x}":                     "broken JSON: on line 4",
		`5`:                                 "not a JSON object",
		`{"role": "user", "content": "hi"}`: `no "messages"`,
		`{"messages": "hi"}`:                `"messages" must be a list`,
		`{"messages": [], "messages": []}`:  `"messages" stands twice`,
		`{"messages": [{"role": "guest"}]}`: `message 1: unknown role "guest"`,
		"{\"id\": \"Zo\xeb\"}":              "not UTF-8",
		"\x1f\x8b\x08\x00":                  "not UTF-8",

		`{"messages": [{"role": "user", "content": 5}]}`:                                `"content" must be`,
		`{"messages": [{"role": "assistant", "tool_calls": [{"id": "c"}]}]}`:            `tool call 1: it has no "name"`,
		`{"messages": [{"role": "assistant", "content": [{"type": "tool_use"}]}]}`:      `no "name"`,
		`{"messages": [{"role": "user", "tool_calls": [{"function": {"name": "f"}}]}]}`: "only an assistant's",

		// A call is judged, or the file is refused.
		`[{"role": "assistant", "content": [{"type": "act", "do": "pay"}]}]`:                `unknown type "act"`,
		`[{"role": "assistant", "toolInvocations": [{"toolName": "pay"}]}]`:                 "seems to hold a tool call",
		`[{"role": "assistant", "tool_calls": [], "toolCalls": [{"name": "pay"}]}]`:         "seems to hold a tool call",
		`[{"role": "assistant", "tool_calls": [{"name": "pay", "with": {"to": "x"}}]}]`:     `"with" could hold them`,
		`[{"role": "user", "content": [{"type": "x", "y": {"type": "tool_use"}}]}]`:         "seems to hold a tool call",
		`[{"type": "mcp_approval_request", "name": "pay"}]`:                                 "unknown role",
		`{"messages": [], "completion": {"message": {"tool_calls": [{"name": "pay"}]}}}`:    "seems to hold a tool call",
		`{"messages": [], "response": {"output": [], "more": [{"type": "function_call"}]}}`: "seems to hold a tool call",

		`"` + strings.Repeat("x", MaxRecord+1<<20): "longer than 64 MiB",
	} {
		all, err := readAll(strings.NewReader(clean + "\n" + line + "\n" + clean))
		if len(all) != 1 || err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: read %d, then %v; want %q", line, len(all), err, want)
		}
	}
}
