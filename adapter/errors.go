package adapter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

var classified = []error{api.ErrInvalid, api.ErrTooLarge, api.ErrNoRun, api.ErrNotFound, api.ErrNotUsable,
	api.ErrDimensions, api.ErrKey, api.ErrFormat, api.ErrTampered, api.ErrUnavailable, context.Canceled, context.DeadlineExceeded}

// A classError gives an error one of package api's identities, and keeps its message.
type classError struct{ class, cause error }

func (e classError) Error() string   { return e.cause.Error() }
func (e classError) Unwrap() []error { return []error{e.class, e.cause} }

func classify(err error) error {
	if err == nil {
		return nil
	}
	for _, class := range classified {
		if errors.Is(err, class) {
			return err
		}
	}
	switch {
	case errors.Is(err, ledger.ErrKey):
		return classError{api.ErrKey, err}
	case errors.Is(err, ledger.ErrFormat):
		return classError{api.ErrFormat, err}
	case errors.Is(err, ledger.ErrTampered):
		return classError{api.ErrTampered, err}
	}
	return classError{api.ErrUnavailable, err}
}

// classifyInto is deferred by each method of the monitor.
func classifyInto(err *error) { *err = classify(*err) }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", api.ErrInvalid, fmt.Errorf(format, args...))
}

func notFound(what, id string) error {
	return fmt.Errorf("%s %.64q: %w", what, id, api.ErrNotFound)
}

func checkSize(what string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%w: %s has %d bytes; the most is %d", api.ErrTooLarge, what, size, limit)
	}
	return nil
}

// checkText is for text that will be stored.
func checkText(what, text string, limit int) error {
	if err := checkSize(what, len(text), limit); err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return invalid("%s is not valid UTF-8", what)
	}
	return nil
}

func checkName(what, name string) error { return checkText(what, name, api.MaxName) }

func requireName(what, name string) error {
	if blank(name) {
		return invalid("%s is required", what)
	}
	return checkName(what, name)
}

func checkScopes(scope string, shared []string) error {
	err := requireName("a scope", scope)
	for _, s := range shared {
		err = errors.Join(err, requireName("a shared scope's name", s))
	}
	return err
}

func checkChannel(c api.Channel) error {
	switch {
	case c.Trust == provenance.UserConfirmed:
		return invalid("a channel cannot be user-confirmed: only an approval or an endorsement is")
	case c.Trust > provenance.System:
		return invalid("unknown trust %d", c.Trust)
	}
	return errors.Join(checkName("the source", c.Source), checkName("the domain", c.Domain))
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// clip makes a name from a model fit to store.
func clip(name string, limit int) string {
	return strings.ToValidUTF8(name[:min(len(name), limit)], "\ufffd")
}
