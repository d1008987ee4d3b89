package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A part may hold its call or its result under one of these keys.
var (
	callWrappers   = []string{"toolcall", "tooluse", "functioncall"}
	resultWrappers = []string{"toolresponse", "toolresult", "functionresponse"}
)

func isCallType(kind string) bool {
	return strings.HasSuffix(kind, "call") || strings.HasSuffix(kind, "tooluse")
}

func isResultType(kind string) bool {
	return strings.HasSuffix(kind, "calloutput") || strings.HasSuffix(kind, "toolresult") || kind == "toolresponse"
}

// listedCalls returns the calls that a message has outside its content.
func listedCalls(o object) ([]Call, error) {
	listed := func(o object) (all []gjson.Result) {
		for _, key := range []string{"toolcalls", "invalidtoolcalls", "functioncall"} {
			all = append(all, o.take(key).Array()...)
		}
		return all
	}
	all := listed(o)
	if raw, err := objectOf(o.take("additionalkwargs")); err == nil { // LangChain's copy of what the API gave
		if copies := listed(raw); len(all) == 0 {
			all = copies
		}
		if err := raw.refuseCalls(); err != nil {
			return nil, err
		}
	}
	var calls []Call
	for i, v := range all {
		var call Call
		fields, err := objectOf(v)
		if err == nil {
			call, err = callOf(fields)
		}
		if err != nil {
			return nil, fmt.Errorf("tool call %d: %w", i+1, err)
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func callOf(o object) (Call, error) {
	kind := o["type"].Str
	o, err := o.unwrap(callWrappers...)
	if err == nil {
		o, err = o.unwrap("function", "custom")
	}
	if err != nil {
		return Call{}, err
	}
	c := Call{Tool: o.take("name", "toolname").Str}
	// The provider's own tools, such as web_search_call, are named by their type.
	if builtin, ok := strings.CutSuffix(kind, "_call"); ok && c.Tool == "" && builtin != "function" && !strings.HasSuffix(builtin, "tool") {
		c.Tool = builtin
		if !o.has("callid") { // the provider ran it, and the log need not show what the model read
			c.Result = &Content{Text: plain(o.take("results", "outputs")), Opaque: true}
		}
	}
	if c.Tool == "" {
		return c, errors.New(`it has no "name"`)
	}
	c.ID = cmp.Or(plain(o.take("callid", "toolcallid", "tooluseid", "id")), c.Tool)
	c.Arguments = unwrapArg1(plain(o.take("arguments", "args", "input", "parameters", "action", "operation", "queries", "code")))
	if c.Result == nil && o.has("output") {
		c.Result = new(resultOf(o))
	} else if fold(kind) == "mcpcall" && o.has("error") {
		c.Result = &Content{Text: plain(o["error"]), Failed: true}
	}
	for key, v := range o {
		if c.Arguments == "" && v.Type == gjson.JSON && key != "output" && len(v.Raw) > len("{}") {
			return c, fmt.Errorf(`it has no "arguments", but %.40q could hold them`, key)
		}
	}
	return c, nil
}

// unwrapArg1 returns what langchaingo's functions agent hands to a tool.
func unwrapArg1(arguments string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &fields) == nil {
		if arg := gjson.ParseBytes(fields["__arg1"]); arg.Type == gjson.String {
			return arg.Str
		}
	}
	return arguments
}

func (b *builder) result(o object) error {
	o, err := o.unwrap(resultWrappers...)
	if err != nil {
		return err
	}
	// In the older forms a call has no ID, and its result names the function.
	id := cmp.Or(plain(o.take("callid", "toolcallid", "tooluseid")), plain(o.take("name")))
	if own := plain(o["id"]); len(b.waiting[id]) == 0 && len(b.waiting[own]) > 0 {
		id = own
	}
	b.answer(id, resultOf(o))
	o.take("artifact") // LangChain keeps it from the model
	return o.refuseCalls()
}

// resultOf reads a string or a list of parts. Any other JSON is the result's text.
func resultOf(o object) Content {
	v := o.take("content", "output", "result", "response", "text")
	c := Content{Failed: o["iserror"].Bool() || o["status"].Str == "error"}
	whole := Content{Text: plain(v), Failed: c.Failed}
	if !v.IsArray() {
		return whole
	}
	var texts []string
	for _, part := range v.Array() {
		fields, _ := objectOf(part)
		switch kind := fold(fields["type"].Str); {
		case isText(kind, fields) && (kind != "" || len(fields) == 1):
			texts = append(texts, fields["text"].Str)
		case fields.has("json") && len(fields) == 1:
			texts = append(texts, fields["json"].Raw)
		case isAttachment(kind, fields):
			c.attach(part)
		default: // a tool's own list of rows
			return whole
		}
	}
	c.Text = strings.Join(texts, "\n")
	return c
}
