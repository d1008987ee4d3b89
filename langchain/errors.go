package langchain

import (
	"fmt"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

var errNoMonitor = fmt.Errorf("%w: the monitor is nil; open one with embedded.Open, qdrant.Open or plugin.Launch", api.ErrInvalid)

var errNoScope = fmt.Errorf("%w: no scope says whose memory this is; use Agent.Ask, or a context from langchain.For or UserSaid "+
	"(in a tool, pass on its ctx), or give langchain.WithConversation if there is only one user", api.ErrInvalid)

// An Action is a call that was started, of a tool whose risk is more than read.
type Action struct {
	Tool    string
	Input   string
	Verdict string // the verdict's ID in the ledger
}

// An ActedError is a failure that came after actions had started, or from one of them.
// Making the request again could repeat them.
type ActedError struct {
	Ran []Action
	Err error
}

func (e *ActedError) Error() string {
	names := make([]string, len(e.Ran))
	for i, a := range e.Ran {
		names[i] = a.Tool
	}
	return fmt.Sprintf("%v (already ran: %s; check before trying again)", e.Err, strings.Join(names, ", "))
}

func (e *ActedError) Unwrap() error { return e.Err }
