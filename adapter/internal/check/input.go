package check

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Size refuses more bytes than the limit.
func Size(what string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%w: %s has %d bytes; the most is %d", api.ErrTooLarge, what, size, limit)
	}
	return nil
}

// Text is for text that will be stored.
func Text(what, text string, limit int) error {
	if err := Size(what, len(text), limit); err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return Invalid("%s is not valid UTF-8", what)
	}
	return nil
}

// Name checks a name that may be empty.
func Name(what, name string) error { return Text(what, name, api.MaxName) }

// Required checks a name that may not be empty.
func Required(what, name string) error {
	if Blank(name) {
		return Invalid("%s is required", what)
	}
	return Name(what, name)
}

// Scopes checks a scope and the others that it may read.
func Scopes(scope string, shared []string) error {
	err := Required("a scope", scope)
	for _, s := range shared {
		err = errors.Join(err, Required("a shared scope's name", s))
	}
	return err
}

// Conversation checks the two names that a conversation is known by.
func Conversation(scope, conversation string) error {
	return errors.Join(Scopes(scope, nil), Required("a conversation", conversation))
}

// Channel refuses a trust that a host cannot give.
func Channel(c api.Channel) error {
	switch {
	case c.Trust == provenance.UserConfirmed:
		return Invalid("a channel cannot be user-confirmed: only an approval or an endorsement is")
	case c.Trust > provenance.System:
		return Invalid("unknown trust %d", c.Trust)
	}
	return errors.Join(Source(c.Source), Name("the domain", c.Domain))
}

// Inputs checks texts that a model is about to be shown.
func Inputs(inputs []api.Input) error {
	for _, in := range inputs {
		if err := errors.Join(Size("an input", len(in.Text), api.MaxResult), Channel(in.Channel)); err != nil {
			return err
		}
	}
	return nil
}

// Subject checks whom a fact is about. It may be empty.
func Subject(subject string) error {
	if subject != "" && !prose.Subject(subject).Valid() {
		return Invalid("a subject has from one to %d words", prose.MaxSubjectWords)
	}
	return Name("the subject", subject)
}

// Actor requires the name of whoever changes something.
func Actor(by string, dryRun bool) error {
	if dryRun {
		return nil
	}
	return Required("who does it", by)
}

// Blank reports whether a text is only white space.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// Clip makes a name from a model fit to store.
func Clip(name string, limit int) string {
	return Clean(name[:min(len(name), limit)])
}

// Write checks all of a write but its items.
func Write(w api.Write) error {
	if err := errors.Join(Channel(w.Channel), Name("the conversation", w.Conversation)); err != nil {
		return err
	}
	if w.Run == "" {
		if err := Scopes(w.Scope, nil); err != nil {
			return err
		}
	}
	if len(w.Replaces) > 0 && (w.Run == "" || len(w.Items) == 0) {
		return Invalid("memories are replaced only by what a run writes after seeing them")
	}
	return nil
}

// Source checks the name of a source, which may be empty.
func Source(source string) error { return Text("the source", source, api.MaxSource) }

// Clean replaces what is not UTF-8 in a text of a chat, where refusing it would lose the turn.
func Clean(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
