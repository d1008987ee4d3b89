package label

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Rule 3, echo: a trusted tool's result is trusted only if untrusted text cannot have chosen its
// arguments, and it never vouches for a value in them.

// A Result is what a tool returned, and what was read from it.
type Result struct {
	Call     *gate.Call
	Verdict  *ledger.Record
	Text     string
	Believed bool
	Steered  bool // the run was tainted at the call, so belief rests on its arguments alone

	Statements []gate.Statement // set by Read
	echo       *gate.Echo
}

// Believable reports whether a call's result can be believed, given the gate's word on it.
func Believable(call *gate.Call, trusted bool) bool {
	return trusted || ablate.Off(ablate.Echo) && call.Returns.Domain != ""
}

// Read finds what a believed result states, and what it only repeats from its call.
func (r *Result) Read() {
	if !r.Believed {
		return
	}
	if !ablate.Off(ablate.Echo) {
		r.echo = r.Call.Echo()
	}
	r.Statements = r.Call.Statements(r.Text, r.echo)
}

// Event returns how the model's sight of a result counts, and what the result derives from.
func (r *Result) Event(keys *state.Keys, who state.Reader) (e Event, parents []*ledger.Record) {
	returns := &r.Call.Returns
	e.Text = gate.Text{Text: gate.Prose(r.Text), Trust: provenance.External}
	if r.Believed && returns.All {
		e.Trust, e.Echo = provenance.TrustedTool, r.echo
		if len(returns.Vouch) > 0 {
			e.Text.Text = "" // only its fields vouch
		}
	}
	e.Record = NewSource(keys, who, api.Channel{Source: r.Call.Tool, Domain: returns.Domain, Trust: e.Trust}, provenance.StepResult)
	if r.Believed && r.Steered {
		return e, nil // its arguments were vouched, so nothing that the run saw shaped it
	}
	return e, []*ledger.Record{r.Verdict}
}

// Mentions returns the values that the result states and that are no echoes.
func (r *Result) Mentions() []prose.Mention {
	var mentions []prose.Mention
	for _, s := range r.Statements {
		switch {
		case s.Echoed:
		case s.Value.Kind == provenance.Amount:
			mentions = append(mentions, prose.Mention{Key: s.Value.Fold, Fold: s.Value.Fold, Lasting: true})
		default: // not Lasting, because the fact itself is the naming
			mentions = append(mentions, prose.Mention{Key: s.Value.Key, Fold: s.Value.Fold})
		}
	}
	return mentions
}

func withoutEchoes(mentions []prose.Mention, echo *gate.Echo) []prose.Mention {
	return slices.DeleteFunc(mentions, func(m prose.Mention) bool { return echo.Has(m.Fold) })
}
