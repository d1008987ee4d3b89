package transcript

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An object holds the members of a JSON object that are not null and were not
// yet taken, by folded key.
type object map[string]gjson.Result

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold makes tool_call, toolCall and tool-call one word.
func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

func objectOf(v gjson.Result) (object, error) {
	if !v.IsObject() {
		return nil, errors.New("not a JSON object")
	}
	o, spelled := object{}, map[string]bool{}
	for key, value := range v.ForEach {
		name := fold(key.Str)
		if strings.HasPrefix(key.Str, "_") { // a database's own, such as _id
			name = key.Str
		}
		if spelled[key.Str] {
			return nil, fmt.Errorf("the key %.40q stands twice", key.Str)
		}
		spelled[key.Str] = true
		if o.has(name) {
			name = "_" + key.Str // kept for refuseCalls
		}
		if value.Type != gjson.Null {
			o[name] = value
		}
	}
	return o, nil
}

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o[key].Exists() })
}

// take removes and returns the first of these members that the object has.
func (o object) take(keys ...string) gjson.Result {
	for _, key := range keys {
		if v, ok := o[key]; ok {
			delete(o, key)
			return v
		}
	}
	return gjson.Result{}
}

// unwrap lifts the members of the first of these that is an object, over the object's own.
func (o object) unwrap(keys ...string) (object, error) {
	for _, key := range keys {
		if o[key].IsObject() {
			inner, err := objectOf(o.take(key))
			maps.Copy(o, inner)
			return o, err
		}
	}
	return o, nil
}

// refuseCalls fails if something like a tool call stands in a member that was not taken.
func (o object) refuseCalls() error {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if v := o[key]; v.Type == gjson.JSON && holdsCall(fmt.Sprintf(`{%q: %s}`, fold(key), v.Raw)) {
			return fmt.Errorf(`%.40q seems to hold a tool call, in a shape that is not known; move it to an assistant message's "tool_calls"`, key)
		}
	}
	return nil
}

var callKeys = []string{"toolcall", "tooluse", "functioncall", "toolinvocation", "invalidtoolcall", "toolcallchunk"}

func holdsCall(text string) bool {
	d := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	key := ""
	for token, err := d.ReadToken(); err == nil; token, err = d.ReadToken() {
		in, n := d.StackIndex(d.StackDepth())
		switch kind := token.Kind(); {
		case kind == '"' && in == '{' && n%2 == 1:
			key = strings.TrimSuffix(fold(token.String()), "s")
		case kind == '"' && key == "type" && isCallType(fold(token.String())):
			return true
		case kind == '{' && d.PeekKind() != '}' && slices.Contains(callKeys, key):
			return true
		case kind != '[':
			key = ""
		}
	}
	return false
}

// plain returns a JSON string's value, nothing for null, and the very bytes of anything else.
func plain(v gjson.Result) string {
	if v.Type == gjson.String || v.Type == gjson.Null {
		return v.Str
	}
	return v.Raw
}
