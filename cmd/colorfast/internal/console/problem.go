package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

// A problem is an error in words for the operator.
type problem struct {
	Status int
	Words  string
	Detail string // the error itself, where the words do not give it
}

func (p *problem) Error() string { return p.Words }

func mistake(status int, format string, args ...any) error {
	return &problem{Status: status, Words: fmt.Sprintf(format, args...)}
}

// explain words an error. One that came while changing something says what became of the change.
func explain(err error, changing bool) *problem {
	if err == nil {
		return nil
	}
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	for sentinel, status := range map[error]int{
		api.ErrInvalid: http.StatusBadRequest, api.ErrTooLarge: http.StatusBadRequest, api.ErrNotUsable: http.StatusConflict,
	} {
		if errors.Is(err, sentinel) {
			return &problem{Status: status, Words: sentence(strings.ReplaceAll(err.Error(), sentinel.Error()+": ", ""))}
		}
	}
	p := &problem{Status: http.StatusInternalServerError, Words: "Something went wrong.", Detail: err.Error()}
	switch {
	case errors.Is(err, api.ErrNotFound):
		p.Status, p.Words = http.StatusNotFound, "There is no such record. It may have been erased."
		return p
	case errors.Is(err, api.ErrTampered):
		p.Words = "The ledger is damaged. Run “colorfast verify”."
		return p
	case errors.Is(err, api.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		p.Status, p.Words = http.StatusServiceUnavailable, "The database did not answer."
	}
	if changing {
		p.Words += " Your change may or may not have been recorded. It is safe to try again."
	}
	return p
}
