// Package transcript reads recorded conversations, in the JSON shapes that
// models' APIs and agent libraries log. It never skips a tool call: one that it
// cannot read is an error.
package transcript

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// A Conversation is one record of a transcript.
type Conversation struct {
	Line     int // from 1
	Number   int // in its file, from 1; IDs may repeat
	Size     int // in bytes
	ID       string
	User     string // empty if the conversation shares memory with no other
	Messages []Message
}

// A Role says who wrote a message.
type Role string

// The roles. A developer's message is a System one.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool" // a result that answers no call; the others are in Call.Result
)

// A Message is one turn.
type Message struct {
	Role Role
	Content
	Calls []Call
}

// Content is what a message or a result holds.
type Content struct {
	Text     string
	Attached []string // text that came with it from elsewhere: citations and documents
	Opaque   bool     // it also has a part that is not text, such as an image
	Failed   bool     // the log marks the result as an error
}

// A Call is a tool call and its recorded result.
type Call struct {
	ID        string
	Tool      string
	Arguments string   // as the tool got them
	Result    *Content // nil if none was recorded
}

var errNoMessages = errors.New(`no "messages": a conversation is {"messages": [...]} or a list of messages`)

// IsConversation tells a conversation from a message or a tool's definition.
func IsConversation(v gjson.Result) bool {
	if v.IsArray() {
		return true
	}
	o, _ := objectOf(v)
	return o.has("messages", "contents", "request") || o.has("input") && !o.has("type", "role")
}

// Conversation reads the record as one.
func (r Record) Conversation() (Conversation, error) {
	b := builder{waiting: map[string][]*Call{}}
	if err := b.conversation(r.JSON); err != nil {
		return Conversation{}, fmt.Errorf("line %d: %w", r.Line, err)
	}
	b.Line, b.Number, b.Size, b.ID = r.Line, r.Number, len(r.JSON.Raw), cmp.Or(b.ID, fmt.Sprint("#", r.Number))
	return b.Conversation, nil
}

type builder struct {
	Conversation
	read    int                // how many of the log's messages
	waiting map[string][]*Call // for each ID, the unanswered calls of the last turn that used it
}

func (b *builder) conversation(v gjson.Result) error {
	if v.IsArray() {
		return b.messages(v)
	}
	o, err := objectOf(v)
	if err != nil {
		return err
	}
	b.ID = plain(o.take("id"))
	request := o
	if !o.has("messages") {
		if request, err = o.unwrap("request"); err != nil {
			return err
		}
	}
	if err := b.request(request); err != nil {
		return err
	}
	if err := b.response(request); err != nil {
		return err
	}
	return request.refuseCalls()
}

// request reads what a model was sent.
func (b *builder) request(o object) error {
	b.User = plain(o.take("user"))
	o.take("tools")
	o.take("functioncall") // here it is the choice of a tool
	if system := o.take("system", "instructions", "systeminstruction"); system.Exists() {
		if system.IsObject() {
			system = system.Get("parts")
		}
		if err := b.turn(System, object{"content": system}); err != nil {
			return err
		}
	}
	isInput := !o.has("messages", "contents")
	switch messages := o.take("messages", "contents", "input"); {
	case messages.IsArray():
		return b.messages(messages)
	case isInput && messages.Type == gjson.String:
		return b.turn(User, object{"content": messages})
	case messages.Exists():
		return errors.New(`"messages" must be a list`)
	}
	return errNoMessages
}

// response reads the model's reply, if the log keeps one beside the request.
func (b *builder) response(o object) error {
	reply, err := objectOf(o["response"])
	switch {
	case err != nil:
		reply = o
	case reply.has("role"):
		return b.message(o.take("response"))
	case reply.has("choices", "output"):
		o.take("response")
	}
	for _, choice := range reply.take("choices").Array() {
		if err := b.message(choice.Get("message")); err != nil {
			return err
		}
	}
	if output := reply["output"]; output.IsArray() && output.Get("0.type").Exists() {
		if err := b.messages(reply.take("output")); err != nil {
			return err
		}
	}
	return reply.refuseCalls()
}

func (b *builder) messages(list gjson.Result) error {
	for _, m := range list.Array() {
		if err := b.message(m); err != nil {
			return err
		}
	}
	return nil
}

// add appends a message, whose calls then wait for their results.
func (b *builder) add(m Message) {
	for _, call := range m.Calls {
		delete(b.waiting, call.ID)
	}
	for i, call := range m.Calls {
		if call.Result == nil {
			b.waiting[call.ID] = append(b.waiting[call.ID], &m.Calls[i])
		}
	}
	b.Messages = append(b.Messages, m)
}

// answer hands a result to its call, or else appends it.
func (b *builder) answer(id string, result Content) {
	if open := b.waiting[id]; len(open) > 0 {
		open[0].Result, b.waiting[id] = &result, open[1:]
		return
	}
	b.add(Message{Role: Tool, Content: result})
}
