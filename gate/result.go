package gate

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A Reading is what the policy finds in a result.
type Reading struct {
	Statements []Statement
	Authored   []Authored
	// Matched lists the policy's paths that the result has, as "rows", "subject", "author" and "vouch.PATH".
	Matched []string
	Echo    *Echo // nil if the policy trusts nothing of the result
}

// A Statement is a value in a field that the policy trusts. One whose Value is not valid says
// that the subject has no value of that kind.
type Statement struct {
	Path    string
	Subject string
	Value   prose.Value
	Echoed  bool // the call's arguments name it, so it is no fact
}

// Read returns what a result states, if it is believed.
func (c *Call) Read(result string) Reading {
	var r Reading
	if c.Returns.Domain == "" {
		return r
	}
	r.Echo = c.echo()
	if len(c.rule.vouched) == 0 && c.Returns.Author == "" {
		return r
	}
	whole := strings.TrimSpace(result)
	if !jsontext.Value(whole).IsValid() { // which it also is not with duplicate keys
		kind, bare := c.Returns.Vouch["."]
		if bare && c.Returns.Rows == "" && !looksLikeJSON(whole) && !strings.Contains(whole, "\n") {
			r.match("vouch..")
			r.state(Statement{Path: ".", Value: c.gate.stated(kind, whole, false, "")})
		}
		return r
	}
	walk(gjson.Parse(whole), c.Returns.Rows, 0, func(row gjson.Result) {
		if c.Returns.Rows != "" {
			r.match("rows")
		}
		c.readRow(&r, row)
	})
	return r
}

func (c *Call) readRow(r *Reading, row gjson.Result) {
	if !row.IsObject() {
		if kind, bare := c.Returns.Vouch["."]; bare && (row.Type == gjson.String || row.Type == gjson.Number) {
			r.match("vouch..")
			r.state(Statement{Path: ".", Value: c.gate.stated(kind, textOf(row), row.Type == gjson.Number, "")})
		}
		return
	}
	subject := strings.Join(strings.Fields(r.only(row, "subject", c.Returns.Subject)), " ")
	code := c.rowCurrency(row)
	for _, path := range c.rule.vouched {
		if path == "." {
			continue
		}
		kind := c.Returns.Vouch[path]
		walk(row, path, 0, func(field gjson.Result) {
			r.match("vouch." + path)
			empty := true
			for text, number := range leaves(field.Raw, false) {
				empty = false
				r.state(Statement{Path: path, Subject: subject, Value: c.gate.stated(kind, text, number, code)})
			}
			if empty {
				r.state(Statement{Path: path, Subject: subject, Value: c.gate.stated(kind, "", false, code)})
			}
		})
	}
	if author, ok := c.gate.listedAuthor(r.only(row, "author", c.Returns.Author)); ok {
		r.addAuthored(author, row.Raw)
	}
}

// only returns the text at a path, or "" unless there is exactly one.
func (r *Reading) only(row gjson.Result, key, path string) (text string) {
	if path == "" {
		return ""
	}
	found := 0
	walk(row, path, 0, func(field gjson.Result) {
		r.match(key)
		found, text = found+1, textOf(field)
	})
	if found != 1 {
		return ""
	}
	return text
}

func textOf(field gjson.Result) string {
	if field.Type == gjson.Number {
		return field.Raw
	}
	return field.Str
}

// stated reads a field as its kind. Cents become an amount.
func (g *Gate) stated(kind provenance.Kind, text string, number bool, code string) prose.Value {
	v := prose.Parse(kind, text)
	if number {
		v = prose.ParseNumber(kind, text)
	}
	if kind == provenance.Cents {
		return amountOfCents(v, cmp.Or(code, g.currency))
	}
	return v
}

func (r *Reading) state(s Statement) {
	if s.Value.Valid() || s.Subject != "" {
		s.Echoed = s.Value.Valid() && r.Echo.names(s.Value)
		r.Statements = append(r.Statements, s)
	}
}

func (r *Reading) match(path string) {
	if !slices.Contains(r.Matched, path) {
		r.Matched = append(r.Matched, path)
	}
}

func looksLikeJSON(text string) bool { return text != "" && strings.IndexByte(`{["`, text[0]) >= 0 }

// leaves yields the strings and numbers of a JSON value, and its keys if asked.
func leaves(value string, keys bool) func(yield func(text string, number bool) bool) {
	return func(yield func(string, bool) bool) {
		r := readers.Get().(*reader)
		defer readers.Put(r)
		r.buffer.Reset()
		r.buffer.WriteString(value)
		r.Reset(&r.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for token, err := r.ReadToken(); err == nil; token, err = r.ReadToken() {
			in, n := r.StackIndex(r.StackDepth())
			isKey := in == '{' && n%2 == 1
			if kind := token.Kind(); (kind == '"' || kind == '0') && (keys || !isKey) && !yield(token.String(), kind == '0') {
				return
			}
		}
	}
}

// Prose returns a text as a model reads it: if it is JSON, a line for each key and value, with its escapes undone.
func Prose(text string) string {
	trimmed := strings.TrimSpace(text)
	if !looksLikeJSON(trimmed) || !jsontext.Value(trimmed).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return text
	}
	var out strings.Builder
	for leaf := range leaves(trimmed, true) {
		out.WriteString(leaf)
		out.WriteByte('\n')
	}
	return out.String()
}

// Empty reports whether a result says nothing.
func Empty(result string) bool {
	switch strings.TrimSpace(result) {
	case "", `""`, "[]", "{}", "null":
		return true
	}
	return false
}
