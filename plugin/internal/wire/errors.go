package wire

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
)

// Sentinels are the errors that keep their identity, by their names in the protocol.
var Sentinels = map[string]error{
	"ErrInvalid":     api.ErrInvalid,
	"ErrTooLarge":    api.ErrTooLarge,
	"ErrNoRun":       api.ErrNoRun,
	"ErrNotFound":    api.ErrNotFound,
	"ErrNotUsable":   api.ErrNotUsable,
	"ErrDimensions":  api.ErrDimensions,
	"ErrKey":         api.ErrKey,
	"ErrFormat":      api.ErrFormat,
	"ErrTampered":    api.ErrTampered,
	"ErrUnavailable": api.ErrUnavailable,

	"Canceled":         context.Canceled,
	"DeadlineExceeded": context.DeadlineExceeded,
	"ErrNotExist":      fs.ErrNotExist,
	"ErrPermission":    fs.ErrPermission,
}

// EncodeError keeps an error's message and every sentinel that it wraps.
func EncodeError(err error) *pb.Error {
	if err == nil {
		return nil
	}
	e := &pb.Error{Message: err.Error()}
	for name, sentinel := range Sentinels {
		if errors.Is(err, sentinel) {
			e.Is = append(e.Is, name)
		}
	}
	return e
}

// DecodeError undoes EncodeError.
func DecodeError(e *pb.Error) error {
	if e == nil {
		return nil
	}
	err := &remoteError{message: e.Message}
	for _, name := range e.Is {
		if sentinel, ok := Sentinels[name]; ok {
			err.wraps = append(err.wraps, sentinel)
		}
	}
	return err
}

// Unanswered turns the error of a call that got no reply into one of the monitor's.
func Unanswered(ctx context.Context, err error) error {
	s := status.Convert(err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("waiting for the plugin: %w", ctx.Err())
	case s.Code() == codes.DeadlineExceeded: // the plugin's timer fired before ours
		return fmt.Errorf("waiting for the plugin: %w", context.DeadlineExceeded)
	case s.Code() == codes.ResourceExhausted:
		return fmt.Errorf("%w: a call to the plugin, and its reply, can each hold 2 GiB, so split the batch or set a limit", api.ErrTooLarge)
	}
	return fmt.Errorf("plugin %w: it gave no answer, so the call may or may not have taken effect: %s", api.ErrUnavailable, s.Message())
}

type remoteError struct {
	message string
	wraps   []error
}

func (e *remoteError) Error() string   { return e.message }
func (e *remoteError) Unwrap() []error { return e.wraps }
