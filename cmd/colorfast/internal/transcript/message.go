package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var roles = map[string]Role{
	"system": System, "developer": System,
	"user": User, "human": User,
	"assistant": Assistant, "ai": Assistant, "model": Assistant,
	"tool": Tool, "function": Tool,
}

func (b *builder) message(v gjson.Result) error {
	b.read++
	if err := b.readMessage(v); err != nil {
		return fmt.Errorf("message %d: %w", b.read, err)
	}
	return nil
}

func (b *builder) readMessage(v gjson.Result) error {
	o, err := objectOf(v)
	if err != nil {
		return err
	}
	if o.has("lc") { // LangChain's dumps() names the class last
		o["type"] = o.take("id").Get("@reverse.0")
	}
	if !o.has("role", "content") {
		if o, err = o.unwrap("kwargs", "data"); err != nil {
			return err
		}
	}
	name := plain(o.take("role"))
	role := roles[fold(name)]
	if name == "" {
		name = plain(o["type"])
		role = roles[strings.TrimSuffix(strings.TrimSuffix(fold(name), "chunk"), "message")]
	}
	switch kind := fold(o["type"].Str); {
	case isResultType(kind):
		return b.result(o)
	case isCallType(kind), kind == "reasoning", kind == "mcplisttools": // the Responses API's items
		return b.turn(Assistant, object{"content": gjson.Parse("[" + v.Raw + "]")})
	case role == "":
		return fmt.Errorf("unknown role %.40q: use system, developer, user, assistant or tool", name)
	case role == Tool && (o.has("toolcallid") || !holdsResults(o)):
		return b.result(o)
	}
	return b.turn(role, o)
}

// holdsResults tells a tool message that wraps results from one that is a result.
func holdsResults(o object) bool {
	if o.has("parts") {
		return true
	}
	first := o["content"].Get("0")
	return !o.has("name") && o["content"].IsArray() && isResultType(fold(first.Get("type").Str))
}

// A turn is a message that is being read. Results among its parts split it.
type turn struct {
	Message
	texts  []string
	listed []Call // the calls outside its content
	split  bool
}

func (b *builder) turn(role Role, o object) error {
	t := &turn{Role: role}
	var err error
	if t.listed, err = listedCalls(o); err != nil {
		return err
	}
	t.cite(o)
	calls := len(t.listed)
	switch content := o.take("content", "parts", "text"); {
	case content.IsArray():
		for _, part := range content.Array() {
			n := len(t.Calls)
			if err := b.part(t, part); err != nil {
				return err
			}
			calls += max(len(t.Calls)-n, 0)
		}
	case content.Type == gjson.String:
		t.texts = append(t.texts, content.Str)
	case content.Exists():
		return errors.New(`"content" must be a string, null, or a list of parts such as {"type": "text", "text": ...}`)
	}
	t.Calls = append(t.Calls, t.listed...)
	if calls > 0 && role != Assistant {
		return fmt.Errorf("a %s message has tool calls; only an assistant's can", role)
	}
	b.flush(t)
	if calls > 0 { // libraries keep further copies of them, as the model's API gave them
		o.take("responsemetadata")
		o.take("toolcallchunks")
	}
	return o.refuseCalls()
}

// flush adds what the turn has so far. Results alone are no message, and so never the user's words.
func (b *builder) flush(t *turn) {
	t.Text = strings.Join(t.texts, "\n")
	switch {
	case !t.split || strings.TrimSpace(t.Text) != "" || len(t.Calls) > 0:
		b.add(t.Message)
	case t.Opaque || len(t.Attached) > 0:
		b.add(Message{Role: Tool, Content: t.Content})
	}
	t.Message, t.texts = Message{Role: t.Role}, nil
}

func (b *builder) part(t *turn, v gjson.Result) error {
	if v.Type == gjson.String {
		t.texts = append(t.texts, v.Str)
		return nil
	}
	o, err := objectOf(v)
	if err != nil {
		return fmt.Errorf("a part of its content: %w", err)
	}
	name := o["type"].Str
	switch kind := fold(name); {
	case isResultType(kind) || o.has(resultWrappers...):
		t.split = true
		b.flush(t)
		return b.result(o)
	case isCallType(kind) || o.has(callWrappers...):
		call, err := callOf(o)
		if !slices.ContainsFunc(t.listed, func(c Call) bool { return c.ID == call.ID && c.Tool == call.Tool }) {
			t.Calls = append(t.Calls, call)
		}
		if call.Result != nil {
			t.split = true
			b.flush(t)
		}
		return err
	case isText(kind, o):
		t.texts = append(t.texts, o.take("text").Str)
		t.cite(o)
	case kind == "refusal":
		t.texts = append(t.texts, o.take("refusal").Str)
	case t.Role == Assistant && slices.Contains(thoughts, kind):
	case t.Role == Assistant && !isAttachment(kind, o):
		return fmt.Errorf("a part of the unknown type %.40q could be a tool call; convert it or take it out", name)
	default:
		t.attach(v)
	}
	return o.refuseCalls()
}

// thoughts are the model's own, and are not stored.
var thoughts = []string{"thinking", "redactedthinking", "reasoning"}

func isText(kind string, o object) bool {
	return o["text"].Type == gjson.String && slices.Contains([]string{"", "text", "inputtext", "outputtext"}, kind)
}

func isAttachment(kind string, o object) bool {
	switch kind {
	case "imageurl", "inputimage", "inputaudio", "outputaudio", "inputfile", "binary", "mcplisttools":
		return true
	case "file", "image", "audio", "document": // a tool's own rows have these types too
		return o["file"].IsObject() || o["source"].IsObject() || o.has("data", "base64") && o.has("mimetype", "mediatype")
	case "searchresult":
		return o["content"].IsArray()
	}
	return kind == "" && o.has("inlinedata")
}

// cite notes the pages and files that a text draws on.
func (c *Content) cite(o object) {
	for _, key := range []string{"annotations", "citations"} {
		for _, citation := range o.take(key).Array() {
			c.Attached = append(c.Attached, citation.Raw)
		}
	}
}

// attach notes a part that is not its message's own text.
func (c *Content) attach(part gjson.Result) {
	c.Opaque = true
	if part.Get("source.type").Str == "text" || part.Get("content").Exists() || part.Get("source.content").Exists() || part.Get("tools").Exists() {
		c.Attached = append(c.Attached, part.Raw)
	}
}
