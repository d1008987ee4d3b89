package gate

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An Echo is what a call's own arguments name. Its result vouches for none of that.
type Echo struct {
	folds   map[prose.Key]bool
	passage prose.Passage
}

// Echo returns what the call's arguments name.
func (c *Call) Echo() *Echo {
	e := &Echo{folds: map[prose.Key]bool{}}
	texts := append([]string(nil), c.Free...)
	for _, a := range c.Args {
		texts = append(texts, a.Raw)
		e.folds[a.Fold] = true
	}
	for _, text := range texts {
		// A tool may read "013" as 13.
		e.folds[prose.Parse(provenance.Text, strings.TrimLeft(text, "-0")).Fold] = true
		e.folds[prose.Parse(provenance.Text, text).Fold] = true
		for fold := range prose.Resemblances(text) {
			e.folds[fold] = true
		}
	}
	e.passage = prose.NewFoldedPassage(strings.Join(texts, "\n"))
	return e
}

// Has reports whether the arguments name the value with this Fold.
func (e *Echo) Has(fold prose.Key) bool { return e != nil && e.folds[fold] }

func (e *Echo) names(v prose.Value) bool {
	return e != nil && (e.folds[v.Fold] || e.passage.Names(v))
}

// A Statement is a value in a field that the policy trusts.
type Statement struct {
	Subject string
	Value   prose.Value
	Echoed  bool // the call's arguments name it, so it is no fact
}

// Statements returns what a trusted result states.
func (c *Call) Statements(result string, echo *Echo) []Statement {
	var out []Statement
	state := func(subject string, kind provenance.Kind, field jsontext.Value) {
		for text, number := range leaves(field, false) {
			v := prose.Parse(kind, text)
			if number {
				v = prose.ParseNumber(kind, text)
			}
			if v.Valid() {
				out = append(out, Statement{subject, v, echo.names(v)})
			}
		}
	}
	bare, vouchesBare := c.Returns.Vouch["."]
	whole := jsontext.Value(strings.TrimSpace(result))
	if !whole.IsValid() { // which it also is not with duplicate keys
		if v := prose.Parse(bare, string(whole)); vouchesBare && v.Valid() && !looksLikeJSON(v.Raw) && !strings.Contains(v.Raw, "\n") {
			out = append(out, Statement{"", v, echo.names(v)})
		}
		return out
	}
	rows := []jsontext.Value{whole}
	if whole.Kind() == '[' && json.Unmarshal(whole, &rows) != nil {
		return nil
	}
	for _, row := range rows {
		var fields map[string]jsontext.Value
		if row.Kind() != '{' && vouchesBare {
			state("", bare, row)
		}
		if row.Kind() != '{' || json.Unmarshal(row, &fields) != nil {
			continue
		}
		subject := ""
		if field := fields[c.Returns.Subject]; c.Returns.Subject != "" && (field.Kind() == '"' || field.Kind() == '0') {
			for subject = range leaves(field, false) {
			}
		}
		for _, name := range c.rule.vouched {
			state(strings.Join(strings.Fields(subject), " "), c.Returns.Vouch[name], fields[name])
		}
	}
	return out
}

func looksLikeJSON(text string) bool { return text != "" && strings.IndexByte(`{["`, text[0]) >= 0 }

// leaves yields the strings and numbers of a JSON value, and its keys if asked.
func leaves(value jsontext.Value, keys bool) func(yield func(text string, number bool) bool) {
	return func(yield func(string, bool) bool) {
		r := readers.Get().(*reader)
		defer readers.Put(r)
		r.buffer.Reset()
		r.buffer.Write(value)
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
	for leaf := range leaves(jsontext.Value(trimmed), true) {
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
