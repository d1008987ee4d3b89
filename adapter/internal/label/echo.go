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
	Steered  bool   // the run was tainted at the call, so belief rests on its arguments alone
	Doubt    string // why it is not believed, if the policy would have it so
	Unaided  bool   // it worked, and needed neither a person nor a link that was merely seen

	gate.Reading // set by Read, if it is believed
	doubted      *gate.Doubt
}

// Believable reports whether a call's result can be believed, given the gate's word on it.
func Believable(call *gate.Call, trusted bool) bool {
	return trusted || ablate.Off(ablate.Echo) && call.Returns.Domain != ""
}

// Read finds what a believed result states, and what it only repeats from its call.
func (r *Result) Read() {
	if !r.Believed {
		if r.Doubt != "" {
			r.doubted = &gate.Doubt{Tool: r.Call.Tool, Why: r.Doubt, Statements: r.Call.Read(r.Text).Statements}
		}
		return
	}
	r.Reading = r.Call.Read(r.Text)
	echoes := &gate.Doubt{Tool: r.Call.Tool, Why: "the value stood in its own arguments"}
	for i, s := range r.Statements {
		if r.Statements[i].Echoed = s.Echoed && !ablate.Off(ablate.Echo); s.Echoed {
			echoes.Statements, r.doubted = append(echoes.Statements, s), echoes
		}
	}
	if ablate.Off(ablate.Echo) {
		r.Echo = nil
	}
}

// Event returns how the model's sight of a result counts, and what the result derives from.
func (r *Result) Event(keys *state.Keys, who state.Reader, thread string) (e Event, parents []*ledger.Record) {
	returns := &r.Call.Returns
	text := gate.Prose(r.Text)
	e.Text = gate.Text{Text: text, Trust: provenance.External, Doubted: r.doubted}
	if r.Believed && returns.All {
		e.Trust, e.Echo = provenance.TrustedTool, r.Echo
		if len(returns.Vouch) > 0 {
			e.Text.Text = "" // only its fields vouch
		}
	}
	e.Record = NewSource(keys, who, api.Channel{Source: r.Call.Tool, Domain: returns.Domain, Trust: e.Trust}, provenance.StepResult)
	trail := r.Call.Trail(text, e.Trust.Taints(), r.Unaided)
	keys.AddMarks(e.Record, thread, state.ByStranger, trail.Strangers)
	keys.AddMarks(e.Record, thread, state.SeenLink, trail.Seen)
	keys.AddMarks(e.Record, thread, state.SiteLink, trail.Site)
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
		case s.Echoed, !s.Value.Valid():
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
