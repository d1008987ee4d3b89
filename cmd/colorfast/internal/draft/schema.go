package draft

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// maxSteps bounds the reading of one schema, whose references can loop and multiply.
const maxSteps = 20_000

// definitions returns the tools that a record defines: an MCP tools/list reply, a request's
// "tools", a list of definitions, or one.
func definitions(v gjson.Result) (found []gjson.Result) {
	list := first(v, "result.tools", "tools", "functions", "request.tools")
	if !list.IsArray() {
		list = v
	}
	for _, def := range list.Array() {
		if inner := first(def, "function", "custom"); inner.IsObject() {
			def = inner
		}
		// A message or a call may have a name too.
		if def.Get("name").Type == gjson.String && !first(def, "role", "content", "arguments", "input", "messages").Exists() {
			found = append(found, def)
		}
	}
	return found
}

func first(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := v.Get(path); found.Exists() && found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

func (t *tool) define(def gjson.Result) {
	if t.defined { // a log repeats its definitions in each request
		return
	}
	t.defined, t.description = true, def.Get("description").Str
	for _, hint := range []string{"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"} {
		if v := def.Get("annotations." + hint); v.IsBool() {
			t.hints = append(t.hints, fmt.Sprintf("%s=%t", hint, v.Bool()))
		}
	}
	input := first(def, "inputSchema", "input_schema", "parameters")
	if input.Get("properties.__arg1").Exists() || !input.Exists() && def.Get("format").Exists() {
		t.args.child("input") // one string, which the tool gets bare
	} else {
		(&schema{root: input}).read(t.args, input)
	}
	output := first(def, "outputSchema", "output_schema")
	(&schema{root: output}).read(t.result, output)
}

type schema struct {
	root  gjson.Result
	steps int
	open  map[string]bool // the references that are being read
}

// read takes in what a JSON Schema says of a field.
func (s *schema) read(f *field, v gjson.Result) {
	if s.steps++; f == nil || !v.IsObject() || s.steps > maxSteps {
		return
	}
	plain := true // nothing narrows its type
	for key, member := range v.ForEach {
		switch key.Str {
		case "$ref":
			s.follow(f, member.Str)
		case "anyOf", "oneOf", "allOf":
			s.readAll(f, member)
		case "items", "prefixItems":
			f.list = true
			s.readAll(f, member)
		case "properties":
			for name, property := range member.ForEach {
				s.read(f.child(name.Str), property)
			}
		case "additionalProperties":
			if member.IsObject() && len(f.path) > 0 && !v.Get("properties").Exists() {
				s.read(f.child("*"), member)
			}
		case "enum", "const":
			for _, choice := range member.Array() {
				f.open = f.open || choice.Type == gjson.JSON
				f.choose(choice.String())
			}
		case "format":
			f.format = member.Str
			continue
		default:
			continue
		}
		plain = false
	}
	for _, kind := range v.Get("type").Array() {
		if plain && kind.Str == "boolean" {
			f.choose("true", "false")
		} else if plain && kind.Str != "null" {
			f.open = true
		}
	}
}

func (s *schema) readAll(f *field, list gjson.Result) {
	for _, v := range list.Array() {
		s.read(f, v)
	}
}

// follow reads a reference within the schema. Others are never fetched.
func (s *schema) follow(f *field, ref string) {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local || s.open[ref] {
		return
	}
	target := s.root
	for key := range strings.SplitSeq(pointer, "/") {
		target = target.Get(gjson.Escape(key))
	}
	if s.open == nil {
		s.open = map[string]bool{}
	}
	s.open[ref] = true
	s.read(f, target)
	delete(s.open, ref)
}
