// Package jsonpath lists a JSON text's values by the paths that a policy would give them.
package jsonpath

import (
	"encoding/json/jsontext"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const maxDepth = 12

// A Leaf is a string or a number.
type Leaf struct {
	Path, Text string
	Rows       string       // the path to the outermost list of objects round it
	Row        gjson.Result // its element of that list, or else the whole text
}

// Leaves returns a text's values. Text that is not JSON is one, with the path ".".
func Leaves(text string) (all []Leaf) {
	if !jsontext.Value(text).IsValid() {
		return []Leaf{{Path: ".", Text: strings.TrimSpace(text)}}
	}
	var walk func(v gjson.Result, at Leaf, inRow bool, depth int)
	walk = func(v gjson.Result, at Leaf, inRow bool, depth int) {
		switch {
		case depth > maxDepth:
		case v.Type == gjson.JSON:
			for key, member := range v.ForEach {
				next, row := at, !inRow && v.IsArray() && member.IsObject()
				if row {
					next.Rows, next.Row = at.Path, member
				} else if v.IsObject() {
					next.Path = strings.TrimPrefix(at.Path+"."+Key(key.Str), ".")
				}
				walk(member, next, inRow || row, depth+1)
			}
		case v.Type == gjson.String || v.Type == gjson.Number:
			if at.Text = v.String(); at.Path == "" {
				at.Path = "."
			}
			all = append(all, at)
		}
	}
	whole := gjson.Parse(text)
	walk(whole, Leaf{Row: whole}, false, 0)
	return all
}

var data = regexp.MustCompile(`\d{3}|@`)

// Key is "*" for a key that is itself data, such as an ID.
func Key(key string) string {
	if data.MatchString(key) {
		return "*"
	}
	return key
}
