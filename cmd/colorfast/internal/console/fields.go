package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

const maxDepth = 8 // below which JSON is shown as it is

// A field is one value of a call's input, under its path.
type field struct {
	Name, Value string
	Suspect     bool // it holds a value that lacks support
}

// fieldsOf lists a call's values: the suspect ones, and then the rest in their order.
// Input that is no JSON object or list is one field.
func fieldsOf(a api.Approval) []field {
	fields := []field{{Name: "input", Value: a.Input}}
	if input := strings.TrimSpace(a.Input); json.Valid([]byte(input)) && strings.ContainsAny(input[:1], "{[") {
		fields = flatten(nil, "", json.RawMessage(input), 0)
	}
	var suspect, rest []field
	for _, f := range fields {
		f.Suspect = slices.ContainsFunc(a.Findings, func(found api.Finding) bool {
			return found.Value != "" && strings.Contains(f.Value, found.Value) && (f.Value == found.Value || strings.Contains(f.Name, found.Argument))
		})
		if f.Suspect {
			suspect = append(suspect, f)
		} else {
			rest = append(rest, f)
		}
	}
	return append(suspect, rest...)
}

// flatten reads valid JSON by its tokens, which keeps the order of keys, a repeated key, and every digit of a number.
func flatten(fields []field, path string, value json.RawMessage, depth int) []field {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return append(fields, field{Name: path, Value: text})
	}
	d := json.NewDecoder(strings.NewReader(string(value)))
	d.UseNumber()
	open, _ := d.Token()
	if _, nested := open.(json.Delim); !nested || !d.More() || depth == maxDepth {
		return append(fields, field{Name: cmp.Or(path, "input"), Value: string(value)})
	}
	for i := 1; d.More(); i++ {
		name := fmt.Sprintf("%s #%d", path, i)
		if open == json.Delim('{') {
			key, _ := d.Token()
			name = strings.TrimPrefix(fmt.Sprintf("%s › %s", path, key), " › ")
		}
		var inner json.RawMessage
		if d.Decode(&inner) != nil {
			break
		}
		fields = flatten(fields, strings.TrimSpace(name), inner, depth+1)
	}
	return fields
}
