// Package check refuses bad input, and gives every error one of package api's identities.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

var classified = []error{api.ErrInvalid, api.ErrTooLarge, api.ErrNoRun, api.ErrNotFound, api.ErrNotUsable,
	api.ErrDimensions, api.ErrKey, api.ErrFormat, api.ErrTampered, api.ErrUnavailable, context.Canceled, context.DeadlineExceeded}

// A classError gives an error one of package api's identities, and keeps its message.
type classError struct{ class, cause error }

func (e classError) Error() string { return e.cause.Error() }

func (e classError) Unwrap() []error { return []error{e.class, e.cause} }

// Classify makes sure that an error wraps one of package api's, or a context's.
func Classify(err error) error {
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

// Invalid returns an api.ErrInvalid.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", api.ErrInvalid, fmt.Errorf(format, args...))
}

// NotFound returns an api.ErrNotFound.
func NotFound(what, id string) error {
	return fmt.Errorf("%s %.64q: %w", what, id, api.ErrNotFound)
}
