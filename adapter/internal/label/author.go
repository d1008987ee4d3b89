package label

import (
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// SeeAuthors shows the model the listed authors' words in a result that it has just seen. Each author
// gets a record under the result's, so that revoking the source author:NAME withdraws them.
func (c *Context) SeeAuthors(snap *state.Snapshot, who state.Reader, r *Result, result Event) {
	for _, authored := range r.Authored {
		channel := api.Channel{Source: check.Clip("author:"+authored.Author, api.MaxName), Domain: r.Call.Returns.Domain, Trust: provenance.External}
		e := Event{
			Record: NewSource(snap.Keys, who, channel, provenance.StepResult),
			Text:   gate.Text{Text: authored.Text(), Trust: provenance.External, Authored: true, Echo: r.Echo},
		}
		var named []prose.Key
		for _, m := range withoutEchoes(Named(e.Text.Text, e.Trust), r.Echo) {
			if m.Role != prose.Sender && !m.Key.IsAmount() {
				named = append(named, m.Key)
			}
		}
		snap.Keys.AddMarks(e.Record, c.Thread, state.ByAuthor, named)
		e.Origin = gate.Origin{At: result.At, Ref: c.Defer(snap, e.Record, result.Record).Ref}
		c.See(snap, e)
	}
}

// AuthorOrigin places an author's words at the result that held them.
func AuthorOrigin(r *ledger.Record) gate.Origin {
	return gate.Origin{At: place(r.Parents[0]), Ref: int(r.Pos)}
}
